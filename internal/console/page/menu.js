// @ts-check
import { byId, el } from "./dom.js";

/** @typedef {import("./api.js").Operation} Operation */

/**
 * Lists the operations under a search box. Arrow keys walk the list, which is one tab stop.
 * @param {Operation[]} operations
 * @param {(operation: Operation) => void} choose
 */
export function startMenu(operations, choose) {
  /** @type {HTMLInputElement} */
  const search = byId("search");
  const list = byId("operations");
  const entries = () => [...list.querySelectorAll("button")];

  search.oninput = () => {
    const query = search.value.toLowerCase().trim();
    /** @type {(text: string) => boolean} */
    const matches = (text) => query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
    const found = new Set([
      ...operations.filter((o) => o.command === query),
      ...operations.filter((o) => matches(o.command)),
      ...operations.filter((o) => matches(`${o.command} ${o.summary} ${o.tool}`)),
    ]);
    list.replaceChildren(...[...found].map((o) => el("button", { value: o.tool, tabIndex: -1, onclick: () => choose(o) },
      el("span", {}, o.command, o.writes && el("em", {}, "writes")), el("small", {}, o.summary))));
    if (!found.size) list.append(el("p", {}, "No operation matches."));
  };
  search.dispatchEvent(new Event("input"));

  search.onkeydown = list.onkeydown = (event) => {
    const stops = [search, ...entries()];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0) entries()[0]?.click();
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || document.activeElement?.matches("input, textarea")) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
}

/** @param {Operation} operation */
export function markChosen(operation) {
  for (const entry of byId("operations").querySelectorAll("button")) {
    entry.ariaCurrent = entry.value === operation.tool ? "true" : null;
    if (entry.ariaCurrent) entry.scrollIntoView({ block: "nearest" });
  }
}
