// @ts-check
import { el } from "./dom.js";

/**
 * @typedef {import("./api.js").Data} Data
 * @typedef {import("./api.js").Outcome} Outcome
 * @typedef {import("./api.js").Operation} Operation
 */

const maxRows = 1000;

/** @type {(kind: string, title: string, ...details: (string | undefined)[]) => HTMLElement} */
export const notice = (kind, title, ...details) =>
  el("div", { className: `notice ${kind}`, role: kind === "error" ? "alert" : null }, el("strong", {}, title),
    ...details.filter(Boolean).map((detail) => el("p", {}, detail)));

/** @type {(outcome: Outcome) => HTMLElement[]} */
export function remarks({ result, error }) {
  const warnings = [...(result?.warnings ?? []), ...(result?.truncated ? ["Only the start is shown. The command above gets everything."] : [])];
  return [...(error ? [notice("error", error.message, error.hint, error.code)] : []), ...warnings.map((text) => notice("warning", text))];
}

/** @type {(value: any) => string} */
function cell(value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(cell).join(", ");
  if (typeof value !== "object") return String(value);
  return value.rawJSON ?? value.name ?? value.stateName ?? value.state?.stateName ?? JSON.stringify(value);
}

/** @type {(row: any, path: string) => unknown} */
function member(row, path) {
  if (Array.isArray(row)) return row.map((item) => member(item, path));
  const [name, ...rest] = path.split(".");
  return rest.length && row && !(path in row) ? member(row[name], rest.join(".")) : row?.[path];
}

/** @type {(rows: any[], columns?: string[] | null, openRequest?: (id: string) => void) => HTMLElement} */
export function table(rows, columns, openRequest) {
  const shown = rows.slice(0, maxRows).map((row) => (row && typeof row === "object" ? row : { value: row }));
  const names = columns ?? [...new Set(shown.flatMap(Object.keys))];
  /** @type {(row: Data, name: string) => HTMLElement} */
  const td = (row, name) => {
    const text = cell(member(row, name));
    const isLink = name === "processInstanceId" && openRequest;
    return el("td", { title: text.length > 40 ? text : "" }, isLink ? el("button", { className: "link", onclick: () => openRequest(text) }, text) : text);
  };
  const count = rows.length > maxRows ? `The first ${maxRows} of ${rows.length} rows` : `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
  return el("div", { className: "scroll", tabIndex: 0 }, el("table", {}, el("caption", {}, count),
    el("thead", {}, el("tr", {}, ...names.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, ...shown.map((row) => el("tr", {}, ...names.map((name) => td(row, name)))))));
}

/** @type {(entries: [string, unknown][]) => HTMLElement} */
export const facts = (entries) =>
  el("dl", {}, ...entries.filter(([, value]) => cell(value)).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, cell(value))]));

/** @type {(text: string) => HTMLElement} */
export function prose(text) {
  const isDiff = /^@@ /m.test(text);
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const lines = isDiff ? text.split(/(?<=\n)/).map((line) => el("span", { className: kinds[line[0]] ?? "" }, line)) : [text];
  return el("pre", { className: "scroll", tabIndex: 0 }, ...lines);
}

/** @type {(svg: string, alt: string) => HTMLElement} */
export function picture(svg, alt) {
  const image = el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
  const zoom = el("button", { className: "zoom", title: "Switch between fitted and full size", onclick: () => zoom.classList.toggle("full") }, image);
  return el("div", { className: "scroll" }, zoom);
}

/** @type {(views: Record<string, () => HTMLElement>) => HTMLElement} */
export function tabs(views) {
  const body = el("div", {});
  const buttons = Object.entries(views).map(([name, view]) => {
    const button = el("button", { type: "button" }, name);
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      body.replaceChildren(view());
    };
    return button;
  });
  buttons[0].click();
  return el("section", { className: "card" }, el("div", { className: "tabs" }, ...buttons), body);
}

/** @type {(result: Data) => HTMLElement} */
export const json = (result) => prose(JSON.stringify(result, null, 2));

/** @type {(operation: Operation, result: Data, text: string | undefined, openRequest: (id: string) => void) => HTMLElement} */
export function show(operation, result, text, openRequest) {
  const rows = result[operation.list || "result"];
  const svg = result.svg ?? (/^(<\?xml[^>]*>)?\s*<svg/.test(text ?? "") ? text : "");
  return tabs({
    ...(svg && { Diagram: () => picture(svg, "Process diagram") }),
    ...(Array.isArray(rows) && { Table: () => table(rows, operation.columns ?? result.columns, openRequest) }),
    ...(text && { Text: () => prose(text) }),
    ...(!svg && !text && !Array.isArray(rows) && { Table: () => facts(Object.entries(result)) }),
    JSON: () => json(result),
  });
}
