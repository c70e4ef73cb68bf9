// @ts-check
// Shows an outcome: its remarks, its rows a page at a time, and its downloads.
import * as api from "./api.js";
import { withLinks } from "./commands.js";
import { button, div, el, fill, notice } from "./dom.js";
import { keepPosition, positionOf } from "./memory.js";
import { number, t } from "./text.js";
import { columnsOf, details, picture, plainColumn, prose, table } from "./values.js";

/**
 * @typedef {api.Outcome} Outcome
 * @typedef {import("./dom.js").Child} Child
 */

const rowsWorthSearching = 10;

/** @type {(failure: api.Failure) => HTMLElement} */
export const failureNotice = ({ message, hint, code }) => notice("error", message, hint && withLinks(hint), el("small", {}, code));

/** @type {(outcome: Outcome) => Child[]} */
export const remarks = ({ result, error }) => [
  error && failureNotice(error),
  ...(Array.isArray(result?.warnings) ? result.warnings : []).map((text) => notice("warning", withLinks(String(text)))),
];

/** @type {(label: string, id: string, name: string, format?: string) => HTMLElement} */
export function downloadButton(label, id, name, format) {
  const problem = el("span", { className: "problem", role: "alert" });
  const save = () => api.download(id, name, format).then(() => fill(problem), (cause) => fill(problem, cause.message));
  return el("span", {}, button(label, save, "quiet"), problem);
}

/** @type {(operation: api.Operation, outcome: Outcome, args: api.Data) => HTMLElement} */
export function downloads(operation, { id, formats = [] }, args) {
  const subject = operation.fields.filter((field) => field.positional).map((field) => args[field.name]).findLast(Boolean);
  const stem = String(typeof subject === "string" && !/^\d+$/.test(subject) ? subject : [operation.command, subject].join(" ")).trim().replace(/[^\p{L}\d_.-]+/gu, "-").slice(0, 80);
  const isScript = /^(dataset|event|mechanism) get$|^process event$/.test(operation.command);
  /** @type {Record<string, string>} */
  const endings = { text: isScript ? ".js" : ".txt", markdown: ".md", raw: "" };
  /** @type {Record<string, string>} */
  const labels = { text: isScript ? "JS" : t("Text"), raw: t("File") };
  return div("row downloads", el("span", {}, t("Download")),
    ...formats.map((format) => downloadButton(labels[format] ?? format.toUpperCase(), id, stem + (endings[format] ?? `.${format}`), format)));
}

/**
 * The rows of an outcome, with a search and pages. The console keeps the result, so neither runs the operation again.
 * @param {string} name It tells the tables of one view apart.
 * @param {Outcome} first
 * @param {(page: Outcome) => Child} draw
 */
export function paged(name, first, draw) {
  const body = div("page");
  const search = el("input", { type: "search", placeholder: t("Find in these rows"), ariaLabel: t("Find in these rows"), value: positionOf(name).find ?? "" });
  const count = el("span", { className: "count", role: "status" });
  let page = first;
  let latest = 0;
  const previous = button(t("Previous"), () => turn((page.offset ?? 0) - (page.size ?? 0)));
  const next = button(t("Next"), () => turn((page.offset ?? 0) + (page.size ?? 0)));

  function redraw() {
    const { offset = 0, matched = 0, total = 0, size = 0, rows } = page;
    const last = offset + (rows?.length ?? 0);
    const range = matched > size ? t("Rows {0} to {1} of {2}", number(offset + 1), number(last), number(matched)) : matched === 1 ? t("1 row") : t("{0} rows", number(matched));
    fill(count, range, matched < total && ` ${t("(found among {0})", number(total))}`);
    previous.hidden = next.hidden = matched <= size;
    previous.ariaDisabled = String(offset === 0);
    next.ariaDisabled = String(last >= matched);
    fill(body, draw(page));
  }

  /** @param {number} offset */
  async function turn(offset) {
    if (offset < 0 || (offset > 0 && offset >= (page.matched ?? 0))) return;
    const [mine, position] = [++latest, { offset, find: search.value }];
    keepPosition(name, position);
    const answer = await api.outcome(first.id, position);
    if (mine !== latest) return;
    if (!answer.rows) return void fill(body, ...remarks(answer));
    page = answer;
    redraw();
  }

  search.oninput = () => turn(0);
  search.hidden = (first.total ?? 0) <= rowsWorthSearching && !search.value;
  redraw();
  return { node: div("paged", div("row pager", search, count, previous, next), body), redraw };
}

/** @type {(operation: api.Operation, page: Outcome) => HTMLElement} */
function tableOf(operation, { rows, result }) {
  const own = result?.columns;
  const isDataset = Array.isArray(own) && own.every((name) => typeof name === "string");
  return table(rows ?? [], isDataset ? own.map(plainColumn) : columnsOf(rows ?? [], operation.columns));
}

/**
 * Any result, in each form that it has.
 * @type {(operation: api.Operation, outcome: Outcome, args: api.Data, drawRows?: (page: Outcome) => Child) => HTMLElement}
 */
export function showResult(operation, outcome, args, drawRows = (/** @type {Outcome} */ page) => tableOf(operation, page)) {
  const { result = {}, text = "", rows } = outcome;
  const svg = typeof result.svg === "string" ? result.svg : /^(<\?xml[^>]*>)?\s*<svg/.test(text) && text;
  const forms = /** @type {[string, (page: Outcome) => Child][]} */ ([
    rows && [t("Table"), drawRows],
    svg && [t("Diagram"), () => picture(svg, t("Process diagram"))],
    text && [t("Text"), () => prose(text)],
    !rows && !svg && !("text" in result) && [t("Details"), () => details(result)],
    ["JSON", (/** @type {Outcome} */ page) => prose(JSON.stringify(page.result, null, 2))],
  ].filter(Boolean));
  let draw = forms[0][1];
  const single = div("page");
  const body = rows ? paged(operation.tool, outcome, (page) => draw(page)) : { node: fill(single, draw(outcome)), redraw: () => fill(single, draw(outcome)) };
  const tabs = forms.map(([name, form], at) => Object.assign(button(name, () => {
    tabs.forEach((tab, other) => { tab.ariaPressed = String(other === at); });
    draw = form;
    body.redraw();
  }), { ariaPressed: String(at === 0) }));
  return el("section", { className: "card" }, div("tabs", ...tabs, downloads(operation, outcome, args)),
    result.hasNext === true && notice("warning", t("The server has more rows. Raise or clear the limit to see them.")), body.node);
}
