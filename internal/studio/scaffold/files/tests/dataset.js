test("NAME lists its rows", function () {
	expect(dataset("NAME")).toEqual([{code: "1", name: "First"}, {code: "2", name: "Second"}]);
});
