// @ts-check
// The menu: the working views, the search, and every operation in its group.
import { address, current, runsOnClick } from "./address.js";
import { byId, el, fill } from "./dom.js";
import { grouped, places, search } from "./search.js";
import { t } from "./text.js";

/** @type {HTMLInputElement} */
const box = byId("search");
const [list, toggle] = [byId("entries"), byId("menu")];

/** @type {Record<string, string>} */
const parents = { request: "requests", process: "processes", dataset: "datasets" };

/** @type {(entry: import("./search.js").Entry) => HTMLAnchorElement} */
const linkOf = ({ href, title, note, writes }) =>
  el("a", { href, title: note ?? "" }, el("span", {}, title, writes && el("em", {}, t("writes"))), note && el("small", {}, note));

/** @param {boolean} open On a narrow screen the menu covers the page until something is chosen. */
function setOpen(open) {
  toggle.ariaExpanded = String(open);
  document.body.classList.toggle("menu-open", open);
}

export function drawMenu() {
  const { name, subject, env } = current();
  if (box.value.trim()) {
    const found = search(box.value);
    fill(list, ...found.map(linkOf), !found.length && el("p", { className: "faint" }, t("Nothing matches.")));
    return;
  }
  const views = places.map(([place, title]) => {
    const anchor = Object.assign(linkOf({ href: address(place), title }), { ariaCurrent: place === (parents[name] ?? name) ? "page" : null });
    return place === "log" && !env?.production ? runsOnClick(anchor) : anchor;
  });
  fill(list, ...views, el("h2", {}, t("All operations")), ...grouped().filter(([, entries]) => entries.length).map(([title, entries]) =>
    groupOf(title, entries, name === "operation" ? subject : "")));
}

/**
 * Its entries are made when it is opened.
 * @type {(title: string, entries: import("./search.js").Entry[], chosen: string) => HTMLElement}
 */
function groupOf(title, entries, chosen) {
  const group = el("details", { open: entries.some((entry) => entry.title === chosen) }, el("summary", {}, title));
  group.ontoggle = () => {
    if (group.children.length === 1) group.append(...entries.map((entry) => Object.assign(linkOf(entry), { ariaCurrent: entry.title === chosen ? "page" : null })));
  };
  return group;
}

export function startMenu() {
  box.placeholder = box.ariaLabel = t("Search or request no.");
  toggle.textContent = t("Menu");
  toggle.onclick = () => setOpen(toggle.ariaExpanded !== "true");
  box.oninput = drawMenu;
  list.onclick = (event) => {
    const anchor = /** @type {Element} */ (event.target).closest("a");
    if (!anchor || event.ctrlKey || event.metaKey) return;
    box.value = "";
    setOpen(false);
    if (anchor.hash === location.hash) setTimeout(() => dispatchEvent(new Event("hashchange")));
  };
  box.onkeydown = list.onkeydown = (event) => {
    const stops = /** @type {HTMLElement[]} */ ([box, ...list.querySelectorAll("a, summary")]).filter((stop) => stop.checkVisibility());
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && box.value.trim()) stops[1]?.click();
    else if (event.key === "Escape" && toggle.checkVisibility()) toggle.click(), toggle.focus();
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    const isTyping = document.activeElement?.matches("input:not([type=checkbox]), textarea");
    if (!((event.key === "/" && !isTyping) || (event.key === "k" && (event.ctrlKey || event.metaKey)))) return;
    event.preventDefault();
    setOpen(toggle.checkVisibility());
    box.focus();
    box.select();
  });
}
