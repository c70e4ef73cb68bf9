function enableFields(form) { form.setEnabled("answer", getValue("WKNumState") == 2); }
