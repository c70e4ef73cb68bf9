// @ts-check
// The parts of a working view: what one read shows, and the filters above it.
import { address } from "./address.js";
import * as api from "./api.js";
import { button, commandLine, div, el, fill, notice, working } from "./dom.js";
import { positionOf } from "./memory.js";
import { downloads, paged, remarks } from "./result.js";
import { operationOf } from "./session.js";
import { t } from "./text.js";
import { table } from "./values.js";

/**
 * @typedef {import("./address.js").View} View
 * @typedef {import("./dom.js").Child} Child
 * @typedef {api.Outcome & {result: api.Data, operation: api.Operation, args: api.Data}} Answer
 */

/** @type {(view: View, command: string, args: api.Data, signal?: AbortSignal) => Promise<api.Outcome>} */
export function read(view, command, args, signal = view.signal) {
  const { tool = command, writes = false } = operationOf(command) ?? {};
  const given = Object.entries(args).filter(([, value]) => value !== undefined && value !== "" && value !== null);
  return api.run({ id: crypto.randomUUID(), tool, args: { ...Object.fromEntries(given), env: view.env?.name, ...(writes && { dryRun: true }) }, ...positionOf(tool) }, signal);
}

/**
 * A card that runs one read, and shows what draw makes of it above its command.
 * @type {(view: View, title: string, command: string, args: api.Data, draw: (answer: Answer, signal: AbortSignal) => Child[] | Promise<Child[]>) => HTMLElement}
 */
export function panel(view, title, command, args, draw) {
  const card = el("section", { className: "card", ariaLabel: title || command });
  const caption = title && el("h2", {}, title);
  const operation = operationOf(command);
  if (!operation) return fill(card, caption, notice("warning", t("This console does not offer {0}.", command)));
  const load = async () => {
    const stopping = new AbortController();
    const signal = AbortSignal.any([view.signal, stopping.signal]);
    card.ariaBusy = "true";
    fill(card, caption, working(() => stopping.abort()));
    const outcome = await read(view, command, args, signal);
    const body = outcome.result ? await draw({ ...outcome, result: outcome.result, operation, args }, signal) : [button(t("Try again"), load)];
    card.ariaBusy = null;
    fill(card, caption, ...remarks(outcome), ...body, outcome.command && commandLine(outcome.command));
  };
  load();
  return card;
}

/**
 * The rows of an answer in pages, or a sentence if it has none.
 * @type {(answer: Answer, whenEmpty: string, columns: import("./values.js").Column[]) => Child}
 */
export function listOf(answer, whenEmpty, columns) {
  if (!answer.total) return el("p", { className: "faint" }, whenEmpty);
  const { node } = paged(answer.operation.tool, answer, (page) => table(page.rows ?? [], columns));
  node.classList.add("stacks");
  node.querySelector(".pager")?.append(downloads(answer.operation, { ...answer, formats: answer.formats?.filter((format) => ["csv", "xlsx", "html"].includes(format)) }, answer.args));
  return node;
}

/**
 * Runs an operation that saves a file, and hands that file to the browser.
 * @type {(view: View, label: string, command: string, args: api.Data) => HTMLElement}
 */
export function fileButton(view, label, command, args) {
  const place = el("span", {});
  const start = button(label, async () => {
    const stopping = new AbortController();
    const hadFocus = document.activeElement === start;
    fill(place, working(() => stopping.abort()));
    const { id, file, error } = await read(view, command, args, stopping.signal); // it goes on if the person leaves the view
    const problem = error?.message ?? (file ? await api.download(id, file).catch((cause) => cause.message) : t("There is no file to download."));
    fill(place, start, problem && el("span", { className: "problem", role: "alert" }, problem));
    if (hadFocus && document.activeElement === document.body) start.focus();
  }, "quiet");
  return fill(place, start);
}

/**
 * Boxes whose values go into the view's address.
 * @param {View} view
 * @param {{name: string, label: string, options?: [value: string, label: string][], type?: string, suggestions?: HTMLDataListElement}[]} boxes
 */
export function filters(view, boxes) {
  const form = el("form", { className: "row filters" }, ...boxes.map(({ name, label, options, type = "text", suggestions }) => {
    const id = `filter-${name}`;
    const input = options
      ? el("select", { id, name, onchange: () => form.requestSubmit() }, ...options.map(([value, text]) => el("option", { value }, text)))
      : el("input", { id, name, type, autocomplete: "off" });
    input.value = view.query.get(name) ?? options?.[0][0] ?? "";
    if (suggestions) input.setAttribute("list", (suggestions.id = `${id}-list`));
    return div("field", el("label", { className: "caption", htmlFor: id }, label), input, suggestions);
  }), el("button", {}, t("Filter")));
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value);
    const target = address(view.name, view.subject, Object.fromEntries(given));
    if (target === location.hash) dispatchEvent(new Event("hashchange"));
    else location.hash = target;
  };
  return form;
}

/** @type {(view: View) => HTMLDataListElement} */
export function processSuggestions(view) {
  const list = el("datalist", {});
  read(view, "process list", {}).then((first) => allRows(first, view.signal))
    .then((rows) => fill(list, ...rows.map((p) => el("option", { value: p.processId }, p.processDescription))));
  return list;
}

/**
 * Every row of a short list that is not shown as a table.
 * @type {(first: api.Outcome, signal: AbortSignal) => Promise<any[]>}
 */
export async function allRows({ id, total = 0 }, signal) {
  const rows = [];
  while (rows.length < total) {
    /** @type {api.Outcome} */
    const page = await api.outcome(id, { offset: rows.length }, signal);
    if (!page.rows?.length) break;
    rows.push(...page.rows);
  }
  return rows;
}
