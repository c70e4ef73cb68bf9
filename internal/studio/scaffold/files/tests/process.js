test("an approved request ends as approved", function () {
	var request = start("NAME", {fields: {subject: "A new chair"}});
	expect(request.states()).toEqual([2]);

	request.move({fields: {approved: "yes"}});

	expect(request.status()).toBe("finished");
	expect(request.path()).toEqual([1, 2, 3, 4]);
});

test("a refused request ends as refused", function () {
	var request = start("NAME", {fields: {subject: "A gold chair"}});

	request.move({fields: {approved: "no"}});

	expect(request.path()).toEqual([1, 2, 3, 5]);
});

test("a request needs a subject", function () {
	expect(function () { start("NAME"); }).toThrow("required");
});
