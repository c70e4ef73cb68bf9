test("NAME needs a subject", function () {
	expect(function () { form("DATASET").save({fields: {subject: ""}}); }).toThrow("required");
	expect(form("DATASET").save({fields: {subject: "A new chair"}}).subject).toBe("A new chair");
});
