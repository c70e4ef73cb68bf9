// @ts-check
// Each view has an address: #/ENVIRONMENT/VIEW/SUBJECT?QUERY.
import { parse } from "./api.js";
import { link } from "./dom.js";
import { offer, operationOf } from "./session.js";

/**
 * @typedef {import("./api.js").Data} Data
 * @typedef {{env?: import("./api.js").Environment, name: string, subject: string, query: URLSearchParams}} Address
 * @typedef {Address & {signal: AbortSignal}} View The signal fires when the person leaves it.
 */

/** @returns {Address} */
export function current() {
  const [path, query] = location.hash.split("?");
  const [, env = offer.env, name, subject = ""] = path.split("/").map((part) => new URLSearchParams(`=${part}`).get("") ?? "");
  return { env: offer.envs.find((e) => e.name === env), name: name || "triage", subject, query: new URLSearchParams(query) };
}

/** @type {(name: string, subject?: string | number, query?: Record<string, string> | URLSearchParams, env?: string) => string} */
export function address(name, subject = "", query = {}, env = current().env?.name) {
  const search = String(new URLSearchParams(query));
  return `#/${[env || "-", name, subject].filter(Boolean).map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

/** @type {(command: string, presets?: Data) => string} */
export const formAddress = (command, presets = {}) =>
  address("operation", command, Object.keys(presets).length ? { with: JSON.stringify(presets) } : {});

/** @type {(view: View) => Data} */
export const presetsOf = (view) => parse(view.query.get("with") ?? "{}");

// An address never runs a form by itself, as a reload would repeat that. Only a click does.
let clicked = "";

/** @type {(anchor: HTMLAnchorElement) => HTMLAnchorElement} */
export function runsOnClick(anchor) {
  anchor.addEventListener("click", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey && anchor.hash !== location.hash) clicked = anchor.hash;
  });
  return anchor;
}

/** Tells, once, whether a link made by runsOnClick opened this view. */
export function takeClick() {
  const taken = clicked !== "" && clicked === location.hash;
  clicked = "";
  return taken;
}

const placeholders = ["USER", "OTHER", "DATE", "STATE", "TEXT", "FILE"];

/**
 * Drops the words that advice leaves for the person to replace.
 * @type {(args: Data) => Data}
 */
export const withoutPlaceholders = (args) =>
  Object.fromEntries(Object.entries(args).filter(([, value]) => value !== undefined && !placeholders.includes(String(value))));

/**
 * A button that opens an operation's form with values. There is none if this console or environment cannot run it.
 * With atOnce, a click also starts it: a write as far as its review.
 * @type {(label: string, command: string, presets?: Data, options?: {atOnce?: boolean, className?: string}) => HTMLElement | undefined}
 */
export function action(label, command, presets = {}, { atOnce = false, className = "" } = {}) {
  const operation = operationOf(command);
  if (!operation || (operation.writes && current().env?.readOnly)) return undefined;
  const anchor = link(formAddress(operation.command, withoutPlaceholders(presets)), label);
  anchor.className = `button ${className}`;
  return atOnce ? runsOnClick(anchor) : anchor;
}
