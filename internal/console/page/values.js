// @ts-check
// Shows the values of a result: cells, tables, lists of facts, text and pictures.
import { address } from "./address.js";
import { div, el, link } from "./dom.js";
import { offer } from "./session.js";
import { inWords, moment, t } from "./text.js";

/**
 * @typedef {import("./api.js").Data} Data
 * @typedef {import("./dom.js").Child} Child
 * @typedef {[title: string, cell: (row: Data) => Child]} Column
 */

const longCell = 240;
const headings = new Map(offer.operations.flatMap((o) => (o.columns ?? []).map((path, at) => [path, o.headings?.[at] ?? path])));

/** @type {(path: string) => string} */
const headingOf = (path) => (headings.has(path) ? t(String(headings.get(path))) : inWords(path));

/** @type {(value: any) => boolean} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !value.rawJSON;

/** @type {(value: any) => string} */
export function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (!isRecord(value)) return String(value?.rawJSON ?? value ?? "");
  return value.name ?? value.stateName ?? Object.entries(value).map(([name, member]) => `${name}: ${textOf(member)}`).join("; ");
}

/** @type {(row: any, path: string) => unknown} */
function member(row, path) {
  if (Array.isArray(row)) return row.map((item) => member(item, path));
  const [name, ...rest] = path.split(".");
  return rest.length && isRecord(row) && !(path in row) ? member(row[name], rest.join(".")) : row?.[path];
}

/** @type {(id: unknown) => HTMLElement} */
export const requestLink = (id) => link(address("request", textOf(id)), textOf(id));

/** @type {(text: string) => Child} */
const folded = (text) =>
  text.length > longCell ? el("details", {}, el("summary", {}, `${text.slice(0, 60)}…`), el("pre", {}, text)) : text;

/** @type {(value: unknown, path: string) => Child} */
function cellOf(value, path) {
  if (path === "processInstanceId" && typeof value === "number") return requestLink(value);
  const text = textOf(value);
  return moment(text) === text ? folded(text) : el("time", { dateTime: text, title: text }, moment(text));
}

/** @type {(path: string, title?: string) => Column} */
export const column = (path, title = headingOf(path)) => [title, (row) => cellOf(member(row, path), path)];

/**
 * A column of the user's own data, whose name and values stay as they are.
 * @type {(name: string) => Column}
 */
export const plainColumn = (name) => [name, (row) => folded(textOf(row[name]))];

/** @type {(rows: any[], paths?: string[] | null) => Column[]} */
export function columnsOf(rows, paths) {
  if (!rows.every(isRecord)) return [[t("Value"), (row) => folded(textOf(row))]];
  const known = paths?.some((path) => rows.some((row) => member(row, path) !== undefined));
  return paths && known ? paths.map((path) => column(path)) : [...new Set(rows.flatMap(Object.keys))].map(plainColumn);
}

/** @type {(rows: any[], columns: Column[]) => HTMLElement} */
export const table = (rows, columns) =>
  el("div", { className: "scroll", tabIndex: 0 }, el("table", {},
    el("thead", {}, el("tr", {}, ...columns.map(([title]) => el("th", { scope: "col" }, title)))),
    el("tbody", {}, ...rows.map((row) => el("tr", {}, ...columns.map(([title, cell]) => {
      const td = el("td", {}, cell(row));
      td.dataset.title = title; // a narrow screen shows it beside the value
      return td;
    }))))));

/** @type {(entries: [Child, Child][]) => HTMLElement} */
export const facts = (entries) =>
  el("dl", {}, ...entries.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value || el("span", { className: "empty" }, t("(empty)")))]));

/**
 * Shows every member of a value, the empty ones too.
 * @type {(value: any, path?: string) => Child}
 */
export function details(value, path = "") {
  if (Array.isArray(value) && value.some(isRecord)) return table(value, columnsOf(value));
  if (!isRecord(value)) return cellOf(value, path);
  return Object.keys(value).length > 0 && facts(Object.entries(value).map(([name, inner]) => [name, details(inner, name)]));
}

/** @type {(text: string) => HTMLElement} */
export function prose(text) {
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const block = el("pre", { className: "scroll", tabIndex: 0 }, text);
  if (!/^@@ /m.test(text)) return block;
  block.replaceChildren();
  for (const line of text.split(/(?<=\n)/)) block.append(el("span", { className: kinds[line[0]] ?? "" }, line));
  return block;
}

/**
 * As an image, an SVG can run no script.
 * @type {(svg: string, alt: string) => HTMLElement}
 */
export function picture(svg, alt) {
  const image = el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
  const zoom = el("button", { type: "button", className: "zoom", title: t("Switch between fitted and full size"), onclick: () => zoom.classList.toggle("full") }, image);
  return div("scroll", zoom);
}
