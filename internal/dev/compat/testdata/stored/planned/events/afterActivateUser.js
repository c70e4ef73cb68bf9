function afterActivateUser(login) {}
