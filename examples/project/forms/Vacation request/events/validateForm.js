function validateForm(form) {
	if (String(form.getValue("employee")) === "") {
		throw "Name the employee.";
	}
}
