// @ts-check
// The writes made from this machine, each with its Undo.
import { action } from "../address.js";
import { badge, el, heading } from "../dom.js";
import { listOf, panel } from "../panel.js";
import { t } from "../text.js";
import { column } from "../values.js";

/** @param {import("../address.js").View} view */
export const writes = (view) => [
  heading(t("Recent writes")),
  el("p", { className: "faint about" }, t("Made from this machine, by the console, the command line or an agent.")),
  panel(view, "", "undo", { list: true }, (answer) => [listOf(answer, t("Nothing was written to this environment."), [
    column("time", t("Date")), column("user", t("By")), column("command", t("Command")), column("changes", t("Changes")),
    ["", ({ undoId, reversible }) => (reversible ? action(t("Undo"), "undo", { undoId }, { atOnce: true }) : badge("", t("Cannot be undone")))],
  ])]),
];
