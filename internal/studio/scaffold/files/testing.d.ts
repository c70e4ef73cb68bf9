// What fluig test gives to the files in this folder. fluig init wrote this file, and you may edit it.

type Cells = Record<string, string | number | boolean | null>;

declare const test: { (name: string, body: () => void): void; skip(name: string, body?: () => void): void };
declare const it: typeof test;
declare function describe(name: string, body: () => void): void;
declare function beforeEach(body: () => void): void;
declare function afterEach(body: () => void): void;

interface Matchers {
	toBe(expected: unknown): void;
	toEqual(expected: unknown): void;
	toMatchObject(expected: object): void;
	toContain(item: unknown): void;
	toMatch(pattern: RegExp | string): void;
	toHaveLength(length: number): void;
	toBeTruthy(): void;
	toBeFalsy(): void;
	toBeNull(): void;
	toBeUndefined(): void;
	toBeDefined(): void;
	toBeGreaterThan(limit: number): void;
	toBeGreaterThanOrEqual(limit: number): void;
	toBeLessThan(limit: number): void;
	toBeLessThanOrEqual(limit: number): void;
	toBeCloseTo(expected: number, digits?: number): void;
	toThrow(text?: RegExp | string): void;
	toHaveBeenCalled(): void;
	toHaveBeenCalledTimes(count: number): void;
}
declare function expect(value: unknown): Matchers & { not: Matchers };

interface Step {
	fields?: Cells;
	/** The rows of child tables, which replace those that the table has. */
	rows?: Record<string, Cells[]>;
	/** Who acts. The default is whoever holds the task. */
	as?: string;
	/** The next state, and which task to move if there are several: by number or by name. */
	to?: number | string;
	from?: number | string;
	assignee?: string | string[];
	comment?: string;
	/** The names of files to attach. */
	files?: string[];
	manager?: boolean;
	/** Send as the REST API does: displayFields does not run, and a field that is not sent is null. */
	api?: boolean;
}
interface FluigRequest {
	id: number;
	move(step?: Step): FluigRequest;
	save(step?: Step): FluigRequest;
	cancel(step?: Step): FluigRequest;
	transfer(user: string, step?: Step): FluigRequest;
	status(): "open" | "finished" | "cancelled";
	states(): number[];
	path(): number[];
	assignees(): string[];
	field(name: string): string;
	fields(): Record<string, string>;
	rows(table: string): Record<string, string>[];
	deadline(): Date | null;
	comments(): string[];
	attachments(): string[];
	children(): FluigRequest[];
}
declare function start(process: string, step?: Step & { send?: boolean }): FluigRequest;
/** Every request of this test, also those that scripts started. */
declare function requests(process?: string): FluigRequest[];

interface Stub<Call> { calls: Call[] }
type Answer<Call, Result> = Result | Error | ((call: Call) => Result);
interface DatasetCall { id: string; where: Record<string, string>; fields: string[] }
interface RESTCall { service: string; method: string; endpoint: string; headers: Record<string, string>; body: string }
interface SOAPCall { service: string; operation: string; args: unknown[] }
interface SQLCall { datasource: string; sql: string; args: unknown[] }
interface ProcessCall { id: string; fields: Record<string, string> }
declare const stub: {
	dataset(id: string, rows: Answer<DatasetCall, Cells[]>): Stub<DatasetCall>;
	/** The target is a service's code, or part of the endpoint. An answer with a numeric status is {status, body}. */
	rest(target: string | RegExp, answer: Answer<RESTCall, string | object>): Stub<RESTCall>;
	soap(service: string, operation: string, answer: Answer<SOAPCall, string | number | boolean | object>): Stub<SOAPCall>;
	/** The answer is rows, or how many rows a write changed. */
	sql(part: string | RegExp, answer: Answer<SQLCall, Cells[] | number>): Stub<SQLCall>;
	process(id: string, fields?: Answer<ProcessCall, Cells>): Stub<ProcessCall>;
	/** Invents an answer for every other call. With outage, those of service tasks fail. datasets gives the text of every cell, or null for no row. */
	anything(options?: { outage?: boolean; datasets?: Record<string, string | null> }): void;
};

declare const clock: { set(moment: string | Date): void; advance(length: string | number): void; now(): Date };
declare const mail: { sent(): { from: string; to: string[]; subject: string; body: string; template: string; params: Record<string, string> }[] };
declare function logs(): string[];
declare function user(code: string, details?: { name?: string; email?: string; groups?: string[]; roles?: string[]; active?: boolean }): void;

interface Scene { fields?: Cells; rows?: Record<string, Cells[]>; state?: number; nextState?: number; as?: string; mode?: "ADD" | "MOD" | "VIEW" }
declare function dataset(id: string, query?: { where?: Cells; fields?: string[] }): Record<string, string | number | boolean | null>[];
declare function form(dataset: string): {
	save(scene?: Scene): Record<string, string>;
	show(scene?: Scene): { fields: Record<string, string>; disabled: string[]; hidden: string[]; html: string };
};
/** The scripts of a process, form, dataset, mechanism or global event, to call one function alone. */
declare function script(id: string, scene?: Scene): { call(name: string, ...args: unknown[]): unknown; field(name: string): string };
