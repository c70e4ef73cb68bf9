function afterActivateUser(user) {
	log.info("A new user needs a leave balance");
}
