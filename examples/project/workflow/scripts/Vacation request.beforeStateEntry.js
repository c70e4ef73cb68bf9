function beforeStateEntry(sequenceId) {
	var RECORD = 3;
	if (sequenceId == RECORD) {
		hAPI.setCardValue("status", "approved");
	}
}
