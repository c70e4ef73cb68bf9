// Fluig calls this only if NAME is one of its global events, such as afterCreateUser.
function NAME() {
	log.info("NAME ran");
}
