function resolve(process, colleague) {
	var users = new java.util.ArrayList();
	users.add("00001"); // a user code, not a login
	return users;
}
