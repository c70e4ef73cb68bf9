// @ts-check
// The control for each kind of argument.
import { button, div, el, fill } from "./dom.js";
import { withLineEndsOf } from "./lines.js";
import { inWords, t } from "./text.js";

/**
 * @typedef {import("./api.js").Field} Field
 * @typedef {{node: HTMLElement, read: () => any, files?: () => [string, Blob][]}} Control
 *   read gives undefined while it is left empty. files are sent before the call, under these paths.
 */

/** @type {(field: Field, value?: any) => Control} */
export function control(field, value) {
  if (field.name === "passwordFile") return password();
  if (field.upload) return files(field);
  if (field.fileFlag) return longText(field, value);
  if (field.kind === "switch") return checkbox(field, value);
  if (field.options) return choice(field, value);
  if (field.item?.options) return choices(field.item.options, [value ?? []].flat());
  if (field.item) return list(field.item, [value ?? []].flat());
  if (field.members) return group(field.members, value ?? {});
  return field.kind === "pairs" ? pairs(value ?? {}) : shortText(field, value);
}

/** @type {(value: any) => string} */
const asText = (value) => String(value?.rawJSON ?? value ?? "");

/** @type {(node: HTMLElement) => void} */
const changed = (node) => void node.dispatchEvent(new Event("input", { bubbles: true }));

/**
 * Numbers stay text, so that the server sees the digits that were typed.
 * @type {(field: Field, value: unknown) => Control}
 */
function shortText(field, value) {
  const box = el("input", { value: asText(value), placeholder: field.default ?? "", spellcheck: false, autocomplete: "off" });
  if (field.kind === "number") box.inputMode = "numeric";
  if (!field.mayBeEmpty) return { node: box, read: () => box.value || undefined };
  if (!field.flag || !field.word.startsWith("--")) return { node: box, read: () => box.value };
  const empty = el("input", { type: "checkbox", checked: value === "" });
  return { node: div("stack", box, el("label", { className: "check" }, empty, t("Set it to empty"))), read: () => box.value || (empty.checked ? "" : undefined) };
}

/** @type {(field: Field, value?: string) => Control} */
function longText(field, value = "") {
  let original = value;
  const box = el("textarea", { value, spellcheck: false, wrap: "off", className: "code", rows: Math.min(24, Math.max(6, value.split("\n").length + 1)) });
  box.onpaste = (event) => {
    if (box.selectionEnd - box.selectionStart === box.value.length) original = event.clipboardData?.getData("text/plain") ?? original;
  };
  const problem = el("span", { className: "problem", role: "alert" });
  const picker = el("input", { type: "file", hidden: true });
  picker.onchange = async () => {
    const [file] = picker.files ?? [];
    try {
      box.value = original = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
      fill(problem);
      changed(box);
    } catch {
      fill(problem, t("{0} is not UTF-8 text. Save it as UTF-8, or use the command with --encoding.", file.name));
    }
    picker.value = "";
  };
  return {
    node: div("stack", box, div("row", button(t("Load a file…"), () => picker.click(), "quiet"), picker, problem)),
    read: () => withLineEndsOf(box.value, original) || undefined,
  };
}

/** @type {(field: Field, value: unknown) => Control} */
function checkbox(field, value) {
  const usual = field.default === "true";
  if (field.tellsAbsent) { // "no" is then not the same as leaving it out
    const select = el("select", {}, el("option", {}), el("option", { value: "true" }, t("yes")), el("option", { value: "false" }, t("no")));
    select.value = asText(value);
    return { node: select, read: () => (select.value ? select.value === "true" : undefined) };
  }
  const box = el("input", { type: "checkbox", checked: Boolean(value ?? usual) });
  return { node: box, read: () => (box.checked === usual && !field.required ? undefined : box.checked) };
}

/** @type {(options: string[], value: unknown) => string | undefined} */
const optionLike = (options, value) => options.find((option) => option.toLowerCase() === asText(value).toLowerCase());

/** @type {(field: Field, value: unknown) => Control} */
function choice({ options = [], default: usual }, value) {
  const select = el("select", {}, el("option", { value: "" }, usual && `(${usual})`), ...options.map((option) => el("option", {}, option)));
  select.value = optionLike(options, value) ?? "";
  return { node: select, read: () => select.value || undefined };
}

/** @type {(options: string[], values: unknown[]) => Control} */
function choices(options, values) {
  const boxes = options.map((option) => el("input", { type: "checkbox", value: option, checked: values.some((value) => optionLike([option], value)) }));
  return {
    node: div("row", ...boxes.map((box) => el("label", { className: "check" }, box, inWords(box.value)))),
    read: () => unlessEmpty(boxes.filter((box) => box.checked).map((box) => box.value)),
  };
}

/** @type {<Item>(items: Item[]) => Item[] | undefined} */
const unlessEmpty = (items) => (items.length ? items : undefined);

/** @type {(members: Field[], values: Record<string, unknown>) => Control} */
function group(members, values) {
  const parts = members.map((member) => ({ member, ...control({ ...member, flag: undefined }, values[member.name]) }));
  const read = () => {
    const given = parts.map(({ member, read }) => [member.name, read()]).filter(([, value]) => value !== undefined);
    return given.some(([, value]) => value !== "") ? Object.fromEntries(given) : undefined;
  };
  const boxes = parts.map(({ member, node }) => el("label", { className: "field", title: member.help ?? "" }, el("span", { className: "caption" }, inWords(member.name)), node));
  return { node: div("fields group", ...boxes), read };
}

/**
 * Controls that the person adds and removes.
 * @type {(make: (value?: any) => Control, values: unknown[]) => Control}
 */
function repeated(make, values) {
  /** @type {Set<Control>} */
  const items = new Set();
  const add = button(t("Add"), () => {
    /** @type {HTMLElement} */ (addRow().querySelector("input, select, textarea")).focus();
    changed(add);
  }, "quiet add");
  const node = div("stack", add);
  /** @type {(value?: unknown) => HTMLElement} */
  function addRow(value) {
    const item = make(value);
    const remove = button("✕", () => {
      items.delete(item);
      row.remove();
      add.focus();
      changed(add);
    }, "quiet");
    remove.ariaLabel = t("Remove");
    const row = div("item", item.node, remove);
    items.add(item);
    add.before(row);
    return row;
  }
  for (const value of values) addRow(value);
  return { node, read: () => unlessEmpty([...items].map((item) => item.read()).filter((value) => value !== undefined)) };
}

/** @type {(item: Field, values: unknown[]) => Control} */
function list(item, values) {
  const startsWithABox = !values.length && !item.members && !item.mayBeEmpty;
  return repeated((value) => control(item, value), startsWithABox ? [undefined] : values);
}

/** @type {(values: Record<string, unknown>) => Control} */
function pairs(values) {
  const rows = repeated(([name, value] = ["", ""]) => {
    const nameBox = el("input", { value: name, placeholder: t("Name"), ariaLabel: t("Name"), spellcheck: false });
    nameBox.setAttribute("list", "names");
    const valueBox = el("textarea", { value: asText(value), placeholder: t("Value"), ariaLabel: t("Value"), rows: 1 });
    return { node: div("pair", nameBox, valueBox), read: () => (nameBox.value || valueBox.value ? [nameBox.value.trim(), valueBox.value] : undefined) };
  }, unlessEmpty(Object.entries(values)) ?? [undefined]);
  const read = () => {
    /** @type {[string, string][]} */
    const entries = rows.read() ?? [];
    if (entries.some(([name]) => !name)) throw new Error(t("A value has no name."));
    if (new Set(entries.map(([name]) => name)).size < entries.length) throw new Error(t("A name is given twice."));
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  return { node: rows.node, read };
}

/** @type {(field: Field) => Control} */
function files(field) {
  const picker = el("input", { type: "file", multiple: field.kind === "list", webkitdirectory: field.upload === "folder" });
  const chosen = () => [...(picker.files ?? [])].map((file) => /** @type {[string, Blob]} */ ([file.webkitRelativePath || file.name, file]));
  const names = () => unlessEmpty(chosen().map(([path]) => path.split("/")[0]));
  return { node: picker, read: () => (picker.multiple ? names() : names()?.[0]), files: chosen };
}

/**
 * It travels as a file, so that it is in no command, draft or audit line.
 * @returns {Control}
 */
function password() {
  const name = "password.txt";
  const box = el("input", { type: "password", autocomplete: "new-password" });
  return { node: box, read: () => (box.value ? name : undefined), files: () => (box.value ? [[name, new Blob([box.value])]] : []) };
}
