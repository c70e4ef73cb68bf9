function events(action) {
	var before = logs().length;
	action();
	return logs().slice(before).map(function (line) { return line.replace("INFO ", ""); }).join(" ");
}
var ENTER = "beforeStateEntry beforeTaskCreate afterTaskCreate afterStateEntry";
var SAVE = "validateAvailableStates beforeTaskSave afterTaskSave";
var LEAVE = "beforeTaskComplete afterTaskComplete beforeStateLeave afterStateLeave";

test("events run in the documented order", function () {
	var request;
	expect(events(function () { start("events", {send: false}); })).toBe([ENTER, "beforeSendData", SAVE, "afterProcessCreate"].join(" "));
	expect(events(function () { request = start("events"); })).toBe([ENTER, "beforeSendData", SAVE, LEAVE, "afterProcessCreate", ENTER, "onNotify"].join(" "));
	expect(events(function () { request.save(); })).toBe("beforeTaskCreate " + SAVE);
	expect(events(function () { request.move({fields: {answer: "yes"}}); })).toBe(
		[SAVE, LEAVE, "beforeStateEntry afterStateEntry beforeStateEntry afterStateEntry afterProcessFinish beforeSendData"].join(" "));
	request = start("events");
	expect(events(function () { request.cancel("no need"); })).toBe("beforeCancelProcess afterCancelProcess beforeSendData onNotify");
});

["beforeTaskSave", "beforeStateLeave", "beforeStateEntry"].forEach(function (event) {
	test("a throw in " + event + " rolls the move back", function () {
		var request = start("events", {as: "rui"});
		expect(function () { request.move({fields: {answer: "yes", item: "spawn", throwIn: event}}); }).toThrow("Thrown in " + event);
		expect(request.fields()).toMatchObject({answer: "", trace: "rui at 1"});
		expect(request.assignees()).toEqual(["Pool:Group:buyers"]);
		expect(requests("child")).toEqual([]);
	});
});

["afterStateEntry", "beforeTaskComplete", "afterTaskSave", "afterProcessFinish"].forEach(function (event) {
	test("a throw in " + event + " is swallowed", function () {
		var request = start("events").move({as: "ana", fields: {answer: "yes", item: "spawn", throwIn: event}});
		expect(request.status()).toBe("finished");
		expect(request.field("trace")).toBe("ana at 2");
		expect(requests("child")[0].states()).toEqual([2]);
	});
});

test("a gateway does not see what beforeTaskSave wrote", function () {
	var request = start("events").move({fields: {answer: "no", item: "late answer"}});
	expect([request.status(), request.field("answer")]).toEqual(["cancelled", "yes"]);
});

test("a gateway where nothing holds refuses the move", function () {
	expect(function () { start("events").move(); }).toThrow("Não foi possível resolver as condições");
});

test("a return flow goes back to the requester", function () {
	expect(start("events", {as: "rui"}).move({to: "Ask"}).assignees()).toEqual(["rui"]);
});

test("a declared user is only in the given groups", function () {
	user("stranger", {groups: ["sales"]});
	expect(function () { start("events").move({as: "stranger"}); }).toThrow("não pode assumir");
});

test("a form, a dataset and a function run alone", function () {
	expect(function () { form("ds_order").save({fields: {item: "forbidden"}}); }).toThrow(/forbidden/);
	expect(form("ds_order").show({state: 1}).disabled).toEqual(["answer"]);
	expect(form("ds_order").show({state: 2}).disabled).toEqual([]);
	expect(script("ds_order", {fields: {item: "a"}}).call("twice", form, 2)).toBe("a4");
	var scripts = script("events", {state: 7, as: "bia"});
	scripts.call("beforeTaskSave");
	expect(scripts.field("trace")).toBe("bia at 7");
	var prices = stub.sql("from PRICES", [{price: "9,90"}]);
	expect(dataset("ds_price")).toEqual([{price: "9,90"}]);
	expect(prices.calls[0].datasource).toBe("jdbc/Erp");
});

test("rows replace a child table", function () {
	var request = start("events", {rows: {parts: [{part: "a"}, {part: "b"}]}});
	expect(request.save({rows: {parts: [{part: 3}]}}).rows("parts")).toEqual([{part: "3"}]);
});
