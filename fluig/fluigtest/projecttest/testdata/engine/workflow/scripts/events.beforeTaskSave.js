function seen(event) {
	log.info(event);
	if (hAPI.getCardValue("throwIn") == event) throw "Thrown in " + event;
}

function beforeTaskSave() {
	if (hAPI.getCardValue("item") == "late answer") hAPI.setCardValue("answer", "yes");
	if (hAPI.getCardValue("item") == "spawn") hAPI.startProcess("child", 2, new java.util.ArrayList(), "", true, new java.util.HashMap(), false);
	hAPI.setCardValue("trace", getValue("WKUser") + " at " + getValue("WKNumState"));
	seen("beforeTaskSave");
}
