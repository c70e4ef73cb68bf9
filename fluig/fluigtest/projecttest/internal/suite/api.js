// The API of a test file. host(name, json) is the only way to the stand-in; see host.go.
(function (global, host) {
	"use strict";
	const call = (name, args) => JSON.parse(host(name, JSON.stringify(args ?? {})));
	const show = (value) => {
		if (value instanceof RegExp || typeof value === "function" || Number.isNaN(value)) return String(value);
		return JSON.stringify(value) ?? "undefined";
	};
	const texts = (cells) => cells && Object.fromEntries(Object.entries(cells).map(([name, value]) => [name, String(value ?? "")]));
	const matches = (text, pattern) => (pattern instanceof RegExp ? text.search(pattern) >= 0 : text.includes(pattern));
	const misuse = (message) => call("misuse", { message });

	const tests = [];
	let group = { name: "", before: [], after: [] };
	const groups = [group];
	const declare = (skip) => (name, body) => {
		if (typeof name !== "string" || (!skip && typeof body !== "function")) misuse("test takes a name and a function");
		tests.push({ name: group.name + name, body, skip, groups: [...groups] });
	};
	global.test = global.it = Object.assign(declare(false), { skip: declare(true) });
	global.describe = (name, body) => {
		groups.push((group = { name: group.name + name + " > ", before: [], after: [] }));
		body();
		groups.pop();
		group = groups.at(-1);
	};
	global.beforeEach = (body) => group.before.push(body);
	global.afterEach = (body) => group.after.push(body);

	function equal(got, want, partly) {
		if (got instanceof Date && want instanceof Date) return +got === +want;
		if (typeof got !== "object" || typeof want !== "object" || !got || !want) return Object.is(got, want) || got === want;
		if (Array.isArray(got) !== Array.isArray(want) || got instanceof Date || want instanceof Date) return false;
		const keys = partly && !Array.isArray(want) ? Object.keys(want) : Object.keys({ ...got, ...want });
		return got.length === want.length && keys.every((key) => equal(got[key], want[key], partly));
	}

	// Each matcher gives whether it holds, the words for what it wants, and what it got if that is not the value.
	const compare = (words, test) => (got, limit) => [typeof got === "number" && test(got, limit), `a number ${words} ${show(limit)}`];
	const matchers = {
		toBe: (got, want) => [Object.is(got, want) || got === want, show(want)],
		toEqual: (got, want) => [equal(got, want), show(want)],
		toMatchObject: (got, want) => [equal(got, want, true), "an object with " + show(want)],
		toContain: (got, item) => [typeof got === "string" ? got.includes(item) : got.some((one) => equal(one, item)), "something that contains " + show(item)],
		toMatch: (got, pattern) => [typeof got === "string" && matches(got, pattern), "text that matches " + show(pattern)],
		toHaveLength: (got, length) => [got?.length === length, "a length of " + length],
		toBeTruthy: (got) => [!!got, "a true value"],
		toBeFalsy: (got) => [!got, "a false value"],
		toBeNull: (got) => [got === null, "null"],
		toBeUndefined: (got) => [got === undefined, "undefined"],
		toBeDefined: (got) => [got !== undefined, "a value"],
		toBeGreaterThan: compare("above", (a, b) => a > b),
		toBeGreaterThanOrEqual: compare("of at least", (a, b) => a >= b),
		toBeLessThan: compare("below", (a, b) => a < b),
		toBeLessThanOrEqual: compare("of at most", (a, b) => a <= b),
		toBeCloseTo: (got, want, digits = 2) => [Math.abs(got - want) < 10 ** -digits / 2, "about " + want],
		toHaveBeenCalled: (got) => [got.calls.length > 0, "a call", got.calls.length + " calls"],
		toHaveBeenCalledTimes: (got, count) => [got.calls.length === count, count + " calls", got.calls.length + " calls"],
		toThrow(body, text) {
			if (typeof body !== "function") misuse("toThrow needs a function, as in expect(function () { ... }).toThrow()");
			const wanted = text === undefined ? "a throw" : "a throw with " + show(text);
			try {
				body();
			} catch (error) {
				// A crash is no refusal, and a mistake in the test is neither, so only their own text may expect them.
				const isCrash = error?.isCrash || error instanceof TypeError || error instanceof ReferenceError;
				if (error?.isAssertion || (isCrash && text === undefined)) throw error;
				const message = String(error?.said ?? error?.message ?? error);
				return [text === undefined || matches(message, text), wanted, "a throw with " + show(error?.message ?? message)];
			}
			return [false, wanted, "no throw"];
		},
	};
	class Expectation {
		constructor(value, negated) {
			Object.assign(this, { value, negated });
		}
		get not() {
			return new Expectation(this.value, !this.negated);
		}
	}
	for (const [name, matcher] of Object.entries(matchers)) {
		Expectation.prototype[name] = function (...args) {
			const [holds, expected, got] = matcher(this.value, ...args);
			if (holds !== this.negated) return;
			const not = this.negated ? "not " : "";
			throw Object.assign(new Error(`expect(...).${not.replace(" ", ".")}${name} failed`), { isAssertion: true, expected: not + expected, got: got ?? show(this.value) });
		};
	}
	global.expect = (value) => new Expectation(value, false);

	function step({ fields, rows, to, from, assignee, send, ...rest } = {}) {
		const tables = rows && Object.fromEntries(Object.entries(rows).map(([table, list]) => [table, list.map(texts)]));
		const chosen = assignee === undefined ? undefined : [].concat(assignee);
		return { fields: texts(fields), rows: tables, to: to?.toString(), from: from?.toString(), assignee: chosen, saveOnly: send === false, ...rest };
	}
	class Request {
		constructor(id) {
			this.id = id;
		}
		act(name, options) {
			call(name, { number: this.id, step: step(options) });
			return this;
		}
		move(options) { return this.act("move", options); }
		save(options) { return this.act("move", { ...options, send: false }); }
		cancel(options) { return this.act("cancel", typeof options === "string" ? { comment: options } : options); }
		transfer(user, options) { return this.act("transfer", { ...options, assignee: String(user) }); }
		view() { return call("view", { number: this.id }); }
		status() { return this.view().status; }
		states() { return (this.view().states ?? []).sort((a, b) => a - b); }
		path() { return this.view().path; }
		assignees() { return this.view().assignees ?? []; }
		fields() { return this.view().fields ?? {}; }
		field(name) { return call("field", { number: this.id, name }); }
		rows(name) { return call("rows", { number: this.id, name }); }
		comments() { return call("details", { number: this.id }).comments ?? []; }
		attachments() { return call("details", { number: this.id }).attachments ?? []; }
		children() { return (call("details", { number: this.id }).children ?? []).map((id) => new Request(id)); }
		deadline() {
			const { deadline } = this.view();
			return deadline ? new Date(deadline) : null;
		}
	}
	global.start = (name, options) => new Request(call("start", { name, step: step(options) }));
	global.requests = (name) => call("requests", { name }).map((id) => new Request(id));

	let stubs = [];
	function addStub(kind, accepts, answer) {
		call("stub");
		const made = { calls: [] };
		stubs.unshift({ kind, accepts, answer, made });
		return made;
	}
	global.stub = {
		dataset: (id, rows = []) => addStub("dataset", (c) => c.id === id, rows),
		rest: (target, answer = "") => addStub("rest", (c) => (c.service === "" ? matches(c.endpoint, target) : c.service === target || matches(c.endpoint, target)), answer),
		soap: (service, operation, answer = "") => addStub("soap", (c) => c.service === service && c.operation === operation, answer),
		sql: (part, rows = []) => addStub("sql", (c) => (part instanceof RegExp ? matches(c.sql, part) : matches(c.sql.toLowerCase().replace(/\s+/g, " "), part.toLowerCase())), rows),
		process: (id, fields = {}) => addStub("process", (c) => c.id === id, fields),
		anything: (options) => call("anything", options),
	};
	function answer(kind, json) {
		const question = JSON.parse(json);
		const found = stubs.find((one) => one.kind === kind && one.accepts(question));
		if (!found) return undefined;
		found.made.calls.push(question);
		const result = typeof found.answer === "function" ? found.answer(question) : found.answer;
		if (result instanceof Error) throw result;
		if (kind === "process") return JSON.stringify(texts(result ?? {}));
		if (kind === "rest") {
			const { status, body } = typeof result?.status === "number" && "body" in result ? result : { body: result };
			return JSON.stringify({ status, body: typeof body === "string" ? body : JSON.stringify(body) });
		}
		if (kind === "soap") return JSON.stringify(result ?? null);
		if (typeof result === "number") return JSON.stringify({ affected: result });
		const columns = [...new Set(result.flatMap(Object.keys))];
		return JSON.stringify({ columns, rows: result.map((row) => columns.map((name) => row[name] ?? null)) });
	}

	global.clock = {
		set: (moment) => call("setClock", { name: moment instanceof Date ? moment.toISOString() : moment }),
		advance: (length) => call("advance", { name: typeof length === "number" ? length + "ms" : length }),
		now: () => new Date(),
	};
	global.mail = { sent: () => call("mail") };
	global.logs = () => call("logs") ?? [];
	global.console = { log: (...values) => call("log", { name: values.map((value) => (typeof value === "string" ? value : show(value))).join(" ") }) };
	global.user = (code, details) => call("user", { code, ...details });
	global.dataset = (name, { where, ...rest } = {}) => call("dataset", { name, where: texts(where), ...rest });
	global.form = (name) => ({
		save: (scene) => call("saveForm", { name, scene: step(scene) }).fields,
		show: (scene) => {
			const { fields, disabled, hidden, html } = call("showForm", { name, scene: step(scene) });
			return { fields, disabled: disabled ?? [], hidden: hidden ?? [], html };
		},
	});
	global.script = (name, scene) => {
		let fields = {};
		return {
			call(fn, ...args) {
				const page = call("call", { name, scene: step(scene), function: fn, args: args.map((arg) => (arg === global.form ? "\0form" : arg)) });
				fields = page.fields;
				return page.result;
			},
			field: (field) => fields[field],
		};
	};

	function run(index) {
		const { body, groups: around } = tests[index];
		stubs = [];
		try {
			around.flatMap((one) => one.before).forEach((before) => before());
			if (body() instanceof Promise) misuse("a test cannot be async: nothing here needs to wait");
		} finally {
			around.flatMap((one) => one.after).reverse().forEach((after) => after());
		}
	}
	return { list: () => JSON.stringify(tests.map(({ name, skip }) => ({ name, skip }))), run, answer };
});
