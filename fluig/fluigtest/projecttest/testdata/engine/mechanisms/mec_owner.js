function resolve(process, colleague) {
	var users = new java.util.ArrayList();
	users.add(hAPI.getCardValue("owner").toLowerCase());
	return users;
}
