function validateForm(form) {}
