function validateForm(form) {
	// getValue gives a Java string, or null if the field was not sent. Compare it with ==, never with ===.
	var subject = form.getValue("subject");
	if (subject == null || subject == "") {
		throw "The subject is required.";
	}
}
