// @ts-check
import { parse } from "./api.js";
import { el } from "./dom.js";

/**
 * @typedef {import("./api.js").Schema} Schema
 * @typedef {import("./api.js").Data} Data
 * @typedef {{node: HTMLElement, read: () => unknown}} Control read gives undefined while it is left empty.
 */

/**
 * The form of an operation: a control for each argument in labels.
 * @param {Schema} schema
 * @param {Record<string, string>} labels
 * @param {string[]} long Arguments that take many lines.
 * @param {Data} values
 * @returns {{nodes: HTMLElement[], read: () => Data}}
 */
export function fields(schema, labels, long = [], values = {}) {
  const members = Object.entries(schema.properties ?? {}).filter(([name]) => name in labels).map(([name, property]) => {
    const input = control(property, long.includes(name), values[name]);
    const compound = !input.node.matches("input, select, textarea");
    const caption = el(compound ? "legend" : "span", { className: "caption" }, labels[name].replaceAll("-", " "),
      schema.required?.includes(name) && el("span", { className: "required", title: "Required" }, " *"));
    const node = el(compound ? "fieldset" : "label", { className: compound || input.node.matches("textarea") ? "field wide" : "field" },
      caption, input.node, el("small", {}, property.description));
    return { name, node, read: input.read };
  });
  return {
    nodes: members.map(({ node }) => node),
    read: () => Object.fromEntries(members.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined)),
  };
}

/** @type {(schema: Schema, long?: boolean, value?: unknown) => Control} */
function control(schema, long = false, value = "") {
  if (schema.type === "boolean") return choice(["yes", "no"], schema.default ? "yes" : "", (text) => text === "yes");
  if (schema.enum) return choice(schema.enum, schema.default, String);
  if (schema.items) return list(schema.items);
  if (schema.properties) return group(schema);
  if (schema.type === "object") return pairs();
  // Numbers stay text, so that the server sees the digits that were typed.
  const node = el(long ? "textarea" : "input", { value: String(value), placeholder: String(schema.default ?? ""), spellcheck: false });
  return { node, read: () => node.value || undefined };
}

/** @type {(options: string[], usual: unknown, convert: (text: string) => unknown) => Control} */
function choice(options, usual, convert) {
  const node = el("select", {}, el("option", { value: "" }, usual ? `(${usual})` : ""), ...options.map((option) => el("option", {}, option)));
  return { node, read: () => (node.value ? convert(node.value) : undefined) };
}

/** @type {(schema: Schema) => Control} */
function group(schema) {
  const { nodes, read } = fields(schema, Object.fromEntries(Object.keys(schema.properties ?? {}).map((name) => [name, name])));
  return { node: el("div", { className: "fields" }, ...nodes), read: () => (Object.keys(read()).length ? read() : undefined) };
}

/** @type {(itemSchema: Schema) => Control} */
function list(itemSchema) {
  /** @type {Set<Control>} */
  const items = new Set();
  const add = el("button", { type: "button", className: "add" }, "Add");
  add.onclick = () => {
    const item = control(itemSchema);
    const remove = el("button", { type: "button", ariaLabel: "Remove" }, "✕");
    const row = el("div", { className: "item" }, item.node, remove);
    remove.onclick = () => {
      items.delete(item);
      row.remove();
      add.focus();
      add.dispatchEvent(new Event("input", { bubbles: true }));
    };
    items.add(item);
    add.before(row);
    /** @type {HTMLElement} */ (row.querySelector("input, select, textarea")).focus();
  };
  const read = () => [...items].map((item) => item.read()).filter((value) => value !== undefined);
  return { node: el("div", {}, add), read: () => (read().length ? read() : undefined) };
}

/** @returns {Control} */
function pairs() {
  const node = el("textarea", { rows: 3, spellcheck: false, placeholder: "name=value, one a line, or a JSON object" });
  const read = () => {
    if (node.value.trim().startsWith("{")) return parse(node.value);
    const entries = node.value.split("\n").filter((line) => line.trim()).map((line) => {
      const [name, ...value] = line.split("=");
      if (!value.length) throw new Error(`"${line}" is not name=value`);
      return [name.trim(), value.join("=")];
    });
    if (new Set(entries.map(([name]) => name)).size < entries.length) throw new Error("A name is given twice");
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  return { node, read };
}
