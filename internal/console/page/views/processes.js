// @ts-check
// The processes, and where the time goes in one of them.
import { action, address } from "../address.js";
import { badge, div, el, heading, link } from "../dom.js";
import { filters, listOf, panel } from "../panel.js";
import { duration, number, numberOf, percent, t } from "../text.js";
import { column, picture, table } from "../values.js";

/**
 * @typedef {import("../address.js").View} View
 * @typedef {import("../api.js").Data} Data
 */

/** @param {View} view */
export const processes = (view) => [
  heading(t("Processes")),
  panel(view, "", "process list", {}, (answer) => [listOf(answer, t("There are no processes."), [
    [t("Process"), (p) => link(address("process", p.processId), p.processId)],
    column("processDescription", t("Description")),
    column("categoryId", t("Category")),
    [t("Status"), (p) => (p.active ? badge("good", t("Active")) : badge("", t("Inactive")))],
    ["", (p) => link(address("requests", "", { process: p.processId }), t("Open requests"))],
  ])]),
];

/** @param {View} view */
export function process(view) {
  const processId = view.subject;
  const { from, to } = Object.fromEntries(view.query);
  return [
    heading(processId, link(address("requests", "", { process: processId }), t("Open requests")), action(t("Start a request…"), "request start", { processId }),
      action(t("Scripts"), "process events", { processId }, { atOnce: true }), action(t("Versions"), "process versions", { processId }, { atOnce: true })),
    filters(view, [{ name: "from", label: t("Started from"), type: "date" }, { name: "to", label: t("Started until"), type: "date" }]),
    panel(view, "", "process stats", { processId, from, to, diagram: true }, statistics),
  ];
}

/** @type {(value: string, label: string) => HTMLElement} */
const tile = (value, label) => div("tile", el("b", {}, value || "–"), label);

/** @type {(value: unknown, most: number, text: string) => HTMLElement} */
const bar = (value, most, text) => el("span", { className: "bar" }, el("meter", { max: most || 1, value: numberOf(value), ariaHidden: "true" }), text);

/** @param {import("../panel.js").Answer} answer */
function statistics(answer) {
  const stats = answer.result;
  /** @type {(title: string, name: string) => import("../values.js").Column} */
  const time = (title, name) => [title, (row) => el("time", {}, duration(row[name], stats.workDaySeconds || undefined))];
  /** @type {(rows: Data[], name: string) => number} */
  const most = (rows, name) => Math.max(...rows.map((row) => numberOf(row[name])));
  const { paths = [], trend = [] } = stats;
  return [
    div("tiles", tile(number(stats.requests), t("Requests")), tile(number(stats.open), t("Still open")), tile(number(stats.finished), t("Finished")),
      tile(number(stats.canceled), t("Canceled")), tile(duration(stats.medianSeconds, stats.workDaySeconds || undefined), t("Median time")),
      tile(duration(stats.p90Seconds, stats.workDaySeconds || undefined), t("90% end within"))),
    stats.workDaySeconds && el("p", { className: "faint" }, t("Times are working time, with {0} in a day.", duration(stats.workDaySeconds, Infinity))),
    stats.svg && picture(stats.svg, t("The process, with the steps that take longest in stronger colour")),
    el("h2", {}, t("Steps")),
    listOf(answer, t("No request matches."), [
      column("stateName", t("Step")), column("count", t("Times done")), time(t("Median"), "medianSeconds"), time(t("90% within"), "p90Seconds"),
      time(t("In the pool"), "poolMedianSeconds"), time(t("At work"), "workMedianSeconds"),
      [t("Late"), (step) => percent(step.lateShare)], [t("Rework"), (step) => percent(step.reworkShare)],
      column("open", t("Still open")), time(t("Oldest"), "oldestOpenSeconds"),
    ]),
    paths?.length && el("h2", {}, t("Commonest paths")),
    paths?.length && table(paths, [column("path", t("Path")), [t("Requests"), (path) => bar(path.share, 1, `${path.count} (${percent(path.share)})`)], time(t("Median"), "medianSeconds")]),
    trend?.length && el("h2", {}, t("By period")),
    trend?.length && table(trend, [
      column("period", t("Period")), [t("Requests"), (period) => bar(period.requests, most(trend, "requests"), number(period.requests))],
      column("finished", t("Finished")), time(t("Median"), "medianSeconds"), time(t("90% within"), "p90Seconds"),
    ]),
  ];
}
