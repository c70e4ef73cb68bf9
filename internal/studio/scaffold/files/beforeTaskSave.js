// Fluig calls this before it saves a task. To refuse, throw the message that the user should read.
function beforeTaskSave(colleagueId, nextSequenceId, userList) {
	log.info("NAME: request " + getValue("WKNumProces") + " goes to state " + nextSequenceId);
}
