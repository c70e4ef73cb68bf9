var APPROVE = 2, RECORD = 3;

test("an approved request is recorded", function () {
	var request = start("vacation", {fields: {employee: "Ana", kind: "vacation", days: "20"}});
	expect(request.states()).toEqual([APPROVE]);
	expect(request.field("status")).toBe("");

	request.move({to: RECORD});
	expect(request.field("status")).toBe("approved");
	expect(request.assignees()).toEqual(["00001"]);

	request.move();
	expect(request.status()).toBe("finished");
});

test("a request needs an employee", function () {
	expect(function () { start("vacation", {fields: {days: "20"}}); }).toThrow("Name the employee");
});

test("each kind of leave has its limit", function () {
	expect(dataset("ds_leave_types")).toMatchObject([{code: "vacation", maxDays: "30"}, {code: "study", maxDays: "5"}]);
});
