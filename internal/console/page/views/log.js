// @ts-check
// The server's log.
import { badge, div, el, heading, notice } from "../dom.js";
import { operationForm } from "../operation.js";
import { operationOf } from "../session.js";
import { t } from "../text.js";

/** @type {Record<string, Parameters<typeof badge>[0]>} */
const tones = { FATAL: "bad", SEVERE: "bad", ERROR: "bad", WARN: "warning", WARNING: "warning" };

/** @param {import("../api.js").Outcome} page */
const entries = ({ rows }) => div("log", ...(rows ?? []).map(({ time, level, logger, message }) =>
  div("entry", el("time", { title: logger }, String(time ?? "").replace("T", " ").slice(0, 19)), badge(tones[level] ?? "", level), el("pre", {}, message))));

/** @param {import("../address.js").View} view */
export function log(view) {
  const operation = !view.env?.readOnly && operationOf("log");
  return [
    heading(t("Log")),
    el("p", { className: "faint about" }, t("The log is read through a temporary dataset, so reading it counts as a write.")),
    operation ? operationForm(view, operation, { skipsReview: !view.env?.production, drawRows: entries }) : notice("warning", t("Read-only mode is on.")),
  ];
}
