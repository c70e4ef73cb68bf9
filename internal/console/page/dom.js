// @ts-check
// Small parts that every view is built from.
import { t } from "./text.js";

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const el = (tag, properties, ...children) => fill(Object.assign(document.createElement(tag), properties), ...children);

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children They replace what it holds.
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/**
 * @template {HTMLElement} [Type=HTMLElement]
 * @param {string} id
 * @returns {Type}
 */
export const byId = (id) => /** @type {Type} */ (document.getElementById(id));

/** @type {(className: string, ...children: Child[]) => HTMLDivElement} */
export const div = (className, ...children) => el("div", { className }, ...children);

/** @type {(label: string, onclick: () => void, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "") => el("button", { type: "button", className, onclick }, label);

/** @type {(href: string, ...children: Child[]) => HTMLAnchorElement} */
export const link = (href, ...children) => el("a", { href }, ...children);

/** @type {(tone: "good" | "bad" | "warning" | "", text: string) => HTMLElement} */
export const badge = (tone, text) => el("span", { className: `badge ${tone}` }, text);

/** @type {(kind: string, title: Child, ...details: Child[]) => HTMLElement} */
export const notice = (kind, title, ...details) =>
  el("div", { className: `notice ${kind}`, role: kind === "error" ? "alert" : null }, el("strong", {}, title),
    ...details.map((detail) => detail && el("p", {}, detail)));

/** @type {(title: Child, ...beside: Child[]) => HTMLElement} */
export const heading = (title, ...beside) => div("heading", el("h1", { tabIndex: -1 }, title), ...beside);

/** @type {(text: string) => HTMLElement} */
export function commandLine(text) {
  const code = el("code", {}, text);
  const copy = button(t("Copy"), async () => {
    await navigator.clipboard.writeText(code.textContent ?? "");
    copy.textContent = t("Copied");
    setTimeout(() => { copy.textContent = t("Copy"); }, 1500);
  }, "quiet");
  return el("div", { className: "command", role: "group", ariaLabel: t("Equivalent command") }, code, copy);
}

/** @type {(stop: () => void) => HTMLElement} */
export function working(stop) {
  const label = el("span", { role: "status" }, t("Working…"));
  return div("working", label, button(t("Stop"), () => {
    label.textContent = t("Stopping…");
    stop();
  }));
}
