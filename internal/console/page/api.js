// @ts-check

/**
 * @typedef {{type: string, description?: string, enum?: string[], default?: unknown, items?: Schema,
 *   properties?: Record<string, Schema>, required?: string[]}} Schema
 * @typedef {{tool: string, command: string, summary: string, notes: string, writes: boolean, list: string,
 *   columns: string[] | null, schema: Schema, labels: Record<string, string>, long: string[]}} Operation
 * @typedef {{name: string, host?: string, production: boolean, readOnly: boolean, standIn: boolean, problem?: string}} Environment
 * @typedef {Record<string, any>} Data Arguments and results, whose shape is the operation's.
 * @typedef {{result?: Data, text?: string, error?: {code: string, message: string, hint?: string}}} Outcome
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

/**
 * @param {string} route
 * @param {unknown} body
 * @returns {Promise<any>}
 */
async function post(route, body, secret = sessionStorage.getItem("key")) {
  const answer = await fetch(`api/${route}`, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(await answer.text());
  return parse(await answer.text());
}

/** @returns {Promise<{envs: Environment[], operations: Operation[]}>} */
export async function open() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("token");
  if (ticket) {
    history.replaceState(null, "", "/");
    sessionStorage.setItem("key", await post("session", null, ticket));
  }
  return post("catalog", null);
}

/** @type {(tool: string, args: Data) => Promise<string>} */
export const command = (tool, args) => post("command", { tool, args });

/** @type {(tool: string, args: Data) => Promise<Outcome>} */
export const run = (tool, args) =>
  post("run", { tool, args }).catch((/** @type {Error} */ cause) => ({
    error: args.confirm
      ? { code: "OUTCOME_UNKNOWN", message: `The console gave no answer: ${cause.message}`, hint: "look at the server before sending it again" }
      : { code: "NETWORK", message: `The console gave no answer: ${cause.message}`, hint: "check that fluig console is still running" },
  }));
