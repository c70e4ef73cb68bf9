function validateForm(form) {
	if (form.getValue("item") == "forbidden") throw "That item is forbidden.";
}
function twice(form, n) { return form.getValue("item") + "" + n * 2; }
