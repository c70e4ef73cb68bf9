function afterActivateUser(login) {
	log.info("A new user needs a leave balance");
}
