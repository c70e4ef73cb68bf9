test("a service task is tried again, and each failure is rolled back", function () {
	var erp = stub.rest("ERP", function () { return {status: erp.calls.length < 3 ? 503 : 200, body: {}}; });
	var request = start("jobs", {to: 2, fields: {owner: "ana@example.com"}});
	clock.advance("4m");
	expect([erp.calls.length, request.states(), request.field("trace")]).toEqual([1, [2], ""]);
	clock.advance("6m");
	expect(request.field("trace")).toBe("attempt 3 after The ERP is down. (#4)");
	expect(request.path()).toEqual([1, 2, 4, 10]);
	expect(mail.sent()).toMatchObject([{to: ["ana@example.com"], subject: "Sent"}]);
});

test("after its last attempt it leaves by the error event", function () {
	stub.rest("/orders", new Error("refused"));
	var request = start("jobs", {to: "Send"});
	clock.advance("1h");
	expect([request.path(), request.assignees(), request.comments().length]).toEqual([[1, 2, 3], ["support.member"], 3]);
	stub.rest("ERP", "ok");
	expect(request.move().status()).toBe("finished");
});

test("an immediate service task refuses the move", function () {
	var stock = stub.soap("Stock", "reserve", {status: "none"});
	expect(function () { start("jobs", {to: 5, fields: {item: "pen"}}); }).toThrow("Out of stock");
	expect([stock.calls[0].args, requests()]).toEqual([["pen"], []]);
});

test("a timer follows its schedule", function () {
	clock.set("2026-05-04T10:30:00-03:00");
	var request = start("jobs", {to: 6});
	clock.advance("89m");
	expect(request.states()).toEqual([6]);
	clock.advance("1m");
	expect(request.status()).toBe("finished");
});

test("a condition is tried until it holds", function () {
	stub.dataset("ds_payments", []);
	var request = start("jobs", {to: 7});
	clock.advance("30d");
	expect(request.states()).toEqual([7]);
	stub.dataset("ds_payments", [{id: 1}]);
	clock.advance("10m");
	expect(request.status()).toBe("finished");
});

test("a deadline counts working hours, and takes the automatic flow", function () {
	clock.set("2026-05-08T08:00");
	var request = start("jobs", {to: 8});
	expect(request.deadline()).toEqual(new Date("2026-05-11T10:00:00-03:00"));
	clock.advance("3d1h");
	expect(request.states()).toEqual([8]);
	clock.advance("1h");
	expect(request.path()).toEqual([1, 8, 9]);
});
