describe("a joint task", function () {
	beforeEach(function () {
		["ana", "bia", "caio"].forEach(function (code) { user(code, {groups: ["board"], roles: code == "bia" ? ["signer"] : []}); });
	});

	test("moves when enough agree", function () {
		var request = start("people", {to: 2}).move({as: "bia", to: 14}).move({as: "ana", to: 15});
		expect(request.assignees()).toEqual(["caio"]);
		expect(request.move({to: 14}).path()).toEqual([1, 2, 14]);
	});

	test("is not that of a combined mechanism", function () {
		expect(start("people", {to: 7, fields: {owner: "RUI"}}).move({as: "rui"}).assignees()).toEqual(["bia"]);
	});
});

test("a join waits for both branches", function () {
	var request = start("people", {to: 3, as: "rui", fields: {owner: "Pool:Role:clerks"}});
	expect(request.assignees()).toEqual(["Pool:Role:clerks", "rui"]);
	expect(request.move({from: 5}).states()).toEqual([4]);
	expect(request.move().status()).toBe("finished");
});

test("a field that names nobody refuses the move", function () {
	expect(function () { start("people", {to: 3}); }).toThrow("Nenhum usuário");
});

test("an inclusive gateway takes every true branch, with its own assignee", function () {
	expect(start("people", {to: 13, fields: {total: 50}}).assignees()).toEqual(["carla"]);
	expect(start("people", {to: 13, fields: {total: 500}}).states()).toEqual([4, 5]);
});

test("an attachment rule counts files", function () {
	var request = start("people", {to: 11, files: ["a.pdf"]});
	expect(function () { request.move(); }).toThrow("Attach two quotes");
	expect(request.transfer("bia").move({files: ["b.pdf"]}).attachments()).toEqual(["a.pdf", "b.pdf"]);
});

test("a subprocess gets and returns its fields", function () {
	var request = start("people", {to: 12, fields: {total: 5}, files: ["a.pdf"]});
	var child = request.children()[0];
	expect([child.field("item"), child.attachments()]).toEqual(["5", ["a.pdf"]]);
	child.move().move({fields: {item: 6}});
	expect([request.status(), request.field("total")]).toEqual(["finished", "6"]);
});

test("a subprocess is cancelled with its parent", function () {
	expect(start("people", {to: 12}).cancel().children()[0].status()).toBe("cancelled");
});
