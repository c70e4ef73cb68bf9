// @ts-check
// The boxes of an operation, and the errors that point at them.
import { control } from "./controls.js";
import { div, el, fill } from "./dom.js";
import { inWords, t } from "./text.js";

/**
 * @typedef {import("./api.js").Field} Field
 * @typedef {import("./api.js").Data} Data
 * @typedef {import("./api.js").Failure} Failure
 */

let lastId = 0;

/** @type {(field: Field) => string} */
function captionOf(field) {
  if (field.name === "passwordFile") return t("Password");
  if (field.fileFlag && !field.flag && !field.positional) return field.name.toUpperCase();
  return field.download ? t("Download as") : inWords(field.word);
}

/** @type {(field: Field, value: unknown) => ReturnType<typeof control> & {field: Field, box: HTMLElement, problem: HTMLElement}} */
function boxOf(field, value) {
  const input = control(field, value);
  const id = `box-${++lastId}`;
  const first = input.node.matches("input, select, textarea") ? input.node : input.node.querySelector(".stack > input, .stack > textarea");
  const caption = el("label", { className: "caption", id: `${id}-caption`, htmlFor: id }, captionOf(field),
    field.required && el("span", { className: "required", title: t("Required"), ariaHidden: "true" }, " *"));
  const problem = el("span", { className: "problem" });
  const isWide = Boolean(field.fileFlag || field.members || field.item?.members) || field.kind === "pairs";
  const box = div(`field ${isWide ? "wide" : ""} ${input.node.matches("[type=checkbox]") ? "switch" : ""}`, caption, input.node,
    el("small", { id: `${id}-help` }, problem, field.name === "passwordFile" ? "" : field.help));
  box.dataset.name = field.name;
  if (first) first.id = id;
  else Object.assign(box, { role: "group", ariaLabel: captionOf(field) });
  (first ?? box).setAttribute("aria-describedby", `${id}-help`);
  return { ...input, field, box, problem };
}

/**
 * @param {Field[]} fields
 * @param {Data} values
 * @param {string[]} [usual] The optional boxes to show at once. The others wait under "More options".
 */
export function buildForm(fields, values, usual = fields.slice(0, fields.length > 7 ? 6 : 7).map((field) => field.name)) {
  const boxes = fields.map((field) => boxOf(field, values[field.name]));
  const rare = boxes.filter(({ field }) => !usual.includes(field.name) && !field.required && !(field.name in values));
  const more = el("details", {}, el("summary", {}, t("More options")), div("fields", ...rare.map(({ box }) => box)));
  const node = div("boxes", div("fields", ...boxes.filter((box) => !rare.includes(box)).map(({ box }) => box)), rare.length > 0 && more);

  /** @type {(name: string, message: string) => void} */
  function mark(name, message) {
    const at = boxes.find(({ field }) => field.name === name);
    if (!at) return;
    more.open ||= rare.includes(at);
    fill(at.problem, message);
    const input = /** @type {HTMLElement} */ (at.box.querySelector("input:not([hidden]), select, textarea, button"));
    input.ariaInvalid = "true";
    input.focus({ preventScroll: true });
    at.box.scrollIntoView({ block: "center" });
  }

  return {
    node,
    files: () => boxes.flatMap((box) => box.files?.() ?? []),

    /** Gives what the boxes hold, and the first reason not to send it. */
    read() {
      /** @type {{values: Data, fault?: {name: string, message: string}}} */
      const state = { values: {} };
      for (const { field, read } of boxes) {
        try {
          const value = read();
          if (value !== undefined) state.values[field.name] = value;
          else if (field.required) throw new Error(t("{0} is required.", captionOf(field)));
        } catch (cause) {
          state.fault ??= { name: field.name, message: /** @type {Error} */ (cause).message };
        }
      }
      return state;
    },

    mark,
    unmark() {
      for (const { problem } of boxes) fill(problem);
      for (const input of node.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
    },

    /**
     * Words a failure with the captions of this form, and finds the box that it is about.
     * @type {(failure: Failure) => {failure: Failure, name?: string}}
     */
    explain({ code, message, hint = "" }) {
      /** @type {string | undefined} */
      let name;
      /** @type {(text: string) => string} */
      const rename = (text) => text.replace(/\bfluig [a-z].*?(?=[.;](?:\s|$)|$)|(?<![\w"-])(?:--[a-z-]+|[A-Z][A-Z-]+)(?![\w"-])/g, (word) => {
        const field = fields.find((f) => f.word === word || `--${f.fileFlag}` === word);
        name ??= field?.name;
        return field ? `“${captionOf(field)}”` : word;
      });
      // Any other message may quote the server, whose words are not ours to change.
      const own = code === "INVALID_INPUT" ? rename(message).replace(/^“(.*)” is required$/, (_, caption) => t("{0} is required.", caption)) : message;
      return { failure: { code, message: own, hint: rename(hint) }, name };
    },
  };
}
