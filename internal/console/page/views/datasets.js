// @ts-check
// The datasets, and one of them to run or edit.
import { action, address, runsOnClick } from "../address.js";
import { badge, div, el, heading, link, notice } from "../dom.js";
import { operationForm } from "../operation.js";
import { listOf, panel } from "../panel.js";
import { downloads } from "../result.js";
import { operationOf } from "../session.js";
import { inWords, t } from "../text.js";
import { column, prose } from "../values.js";

/** @typedef {import("../address.js").View} View */

/** @param {View} view */
export const datasets = (view) => [
  heading(t("Datasets"), action(t("New dataset…"), "dataset save")),
  panel(view, "", "dataset list", {}, (answer) => [listOf(answer, t("There are no datasets."), [
    [t("Dataset"), (d) => link(address("dataset", d.id), d.id)],
    column("description", t("Description")),
    [t("Type"), (d) => div("row", inWords(d.type), !d.active && badge("warning", t("Inactive")))],
    ["", (d) => div("row", runsOnClick(link(address("dataset", d.id), t("Run"))), d.type === "CUSTOM" && link(address("dataset", d.id, { tab: "script" }), t("Edit")))],
  ])]),
];

/** @type {Record<string, [title: string, draw: (view: View) => HTMLElement]>} */
const tabs = { "": [t("Rows"), rows], script: [t("Script"), script], history: [t("History"), history] };

/** @param {View} view */
export function dataset(view) {
  const chosen = view.query.get("tab") ?? "";
  const links = Object.entries(tabs).map(([tab, [title]]) =>
    el("a", { href: address("dataset", view.subject, tab ? { tab } : {}), ariaCurrent: tab === chosen ? "page" : null }, title));
  return [heading(view.subject), div("tabs", ...links), tabs[chosen][1](view)];
}

/**
 * A dataset's script may write, so opening its address does not run it.
 * @param {View} view
 */
function rows(view) {
  const run = operationOf("dataset run");
  if (!run) return notice("error", t("This console does not offer {0}.", "dataset run"));
  return operationForm(view, run, { fixed: { name: view.subject, file: undefined }, usual: ["filters", "constraints", "maxRows"] });
}

/** @param {View} view */
function script(view) {
  const save = !view.env?.readOnly && operationOf("dataset save");
  const datasetId = view.subject;
  return panel(view, "", "dataset get", { datasetId }, (answer) => [
    downloads(answer.operation, { ...answer, formats: ["text"] }, answer.args),
    save ? operationForm(view, save, { fixed: { datasetId }, presets: { code: answer.text }, presetsAreTheServers: true }) : prose(answer.text ?? ""),
  ]);
}

/** @param {View} view */
function history(view) {
  const datasetId = view.subject;
  return panel(view, "", "dataset history", { datasetId }, (answer) => [listOf(answer, t("It has no history."), [
    column("version", t("Version")), column("updateTime", t("Date")), column("userName", t("By")), column("status", t("Status")), column("datasetImpl", t("Script")),
    ["", ({ version }) => action(t("Restore…"), "dataset restore", { datasetId, version }, { atOnce: true, className: "quiet" })],
  ])]);
}
