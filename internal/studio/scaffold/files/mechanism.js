// Returns who may get the task: user codes, "Pool:Group:ID" or "Pool:Role:ID".
function resolve(process, colleague) {
	var users = new java.util.ArrayList();
	users.add(process.requesterId);
	return users;
}
