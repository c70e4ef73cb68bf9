// @ts-check
// The calls to the fluig program that serves this page.
import { t } from "./text.js";

/**
 * @typedef {{name: string, word: string, flag?: string, fileFlag?: string, kind: "text" | "number" | "switch" | "list" | "group" | "pairs",
 *   isSwitch?: boolean, tellsAbsent?: boolean, help?: string, default?: string, required?: boolean, positional?: boolean, mayBeEmpty?: boolean, options?: string[],
 *   upload?: "file" | "folder", download?: boolean, item?: Field, members?: Field[]}} Field
 * @typedef {{tool: string, command: string, summary: string, notes: string, example: string, writes: boolean, rarelyWrites: boolean,
 *   writesFiles: boolean, worksOffline: boolean, takesEnv: boolean, list: string, columns: string[] | null, headings: string[] | null, fields: Field[]}} Operation
 * @typedef {{name: string, host?: string, production: boolean, readOnly: boolean, standIn: boolean, problem?: string}} Environment
 * @typedef {Record<string, any>} Data Arguments and results, whose shape is the operation's.
 * @typedef {{code: string, message: string, hint?: string}} Failure
 * @typedef {{offset?: number, find?: string}} Position In the rows of a result.
 * @typedef {{id: string, command?: string, error?: Failure, file?: string, result?: Data, text?: string, formats?: string[],
 *   rows?: any[] | null, offset?: number, size?: number, matched?: number, total?: number}} Outcome
 * @typedef {{id: string, tool: string, args: Data, folder?: string, keep?: boolean} & Position} Call
 */

const exactJSON = /** @type {JSON & {rawJSON?: (text: string) => object}} */ (JSON);

/**
 * Keeps a number as it was written where a double would change it.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keep = (_, value, context) =>
    typeof value === "number" && context && String(value) !== context.source ? exactJSON.rawJSON?.(context.source) : value;
  return JSON.parse(text, keep);
}

/** @type {(route: string, body: BodyInit, signal?: AbortSignal, secret?: string | null) => Promise<Response>} */
async function send(route, body, signal, secret = localStorage.getItem("key")) {
  const answer = await fetch(`api/${route}`, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, body, signal });
  if (answer.status === 401) throw new Error(t("This address is wrong or was already used. Start fluig console again for a new one."));
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

/** @type {(route: string, message: object, signal?: AbortSignal) => Promise<any>} */
const post = async (route, message, signal) => parse(await (await send(route, JSON.stringify(message), signal)).text());

/**
 * Trades the ticket in the address for the key, which other tabs of this browser then share.
 * @returns {Promise<{env: string, envs: Environment[], operations: Operation[]}>}
 */
export async function open() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("token");
  if (ticket) {
    history.replaceState(null, "", "/");
    const answer = await send("session", "", undefined, ticket).catch(() => undefined); // this browser may have the key already
    if (answer) localStorage.setItem("key", await answer.json());
  }
  return post("catalog", {});
}

/** @type {(tool: string, args: Data) => Promise<string>} */
export const command = (tool, args) => post("command", { tool, args });

/** @type {(tool: string, words: Record<string, string[]>) => Promise<Data>} */
export const argumentsOf = (tool, words) => post("arguments", { tool, words });

/** @type {(id: string, cause: Error, signal?: AbortSignal) => Outcome} */
const noAnswer = (id, cause, signal) => ({
  id,
  error: signal?.aborted
    ? { code: "CANCELED", message: t("Stopped.") }
    : { code: "NO_ANSWER", message: t("The console gave no answer: {0}", cause.message), hint: t("Check that fluig console is still running.") },
});

/** @type {(call: Call, signal?: AbortSignal) => Promise<Outcome>} */
export const run = (call, signal) => post("run", call, signal).catch((cause) => noAnswer(call.id, cause, signal));

/**
 * Waits for a call that was started earlier. It never runs anything.
 * @type {(id: string, position: Position, signal?: AbortSignal) => Promise<Outcome>}
 */
export const outcome = (id, position, signal) => post("outcome", { id, ...position }, signal).catch((cause) => noAnswer(id, cause, signal));

/** @type {(id: string) => Promise<void>} */
export const stop = (id) => post("stop", { id }).catch(() => {}); // the call itself reports a console that is gone

/** @type {(folder: string, name: string, content: Blob, signal: AbortSignal) => Promise<unknown>} */
export const upload = (folder, name, content, signal) => send(`upload?${new URLSearchParams({ folder, name })}`, content, signal);

/** @type {(folder: string) => Promise<void>} */
export const discard = (folder) => post("discard", { folder }).catch(() => {}); // they go when the console stops

/**
 * Hands the browser a call's files, or its result in a format.
 * @type {(id: string, name: string, format?: string) => Promise<void>}
 */
export async function download(id, name, format) {
  const href = URL.createObjectURL(await (await send("download", JSON.stringify({ id, format }))).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
