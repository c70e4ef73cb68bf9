// @ts-check
import { el } from "./dom.js";
import { facts, json, notice, picture, prose, remarks, table, tabs } from "./result.js";

/** @typedef {import("./api.js").Data} Data */

/** @type {(time?: string) => string} */
const minute = (time) => time?.slice(0, 16).replace("T", " ") ?? "";

/** @type {(step: Data) => HTMLElement} */
const stepOf = (step) =>
  el("div", { className: "step" }, el("h3", {}, `${step.state.sequence} · ${step.state.stateName}`), facts([
    ["With", step.assignee],
    ["Since", minute(step.startDate)],
    ["Deadline", minute(step.deadlineDate) + (step.lateMinutes ? " (late)" : "")],
    ["People", step.people?.list?.map((/** @type {Data} */ person) => person.name + (person.active ? "" : " (inactive)"))],
    ["Can go to", step.next?.map((/** @type {Data} */ way) => way.state.stateName + (way.condition ? ` if ${way.condition}` : ""))],
  ]));

/**
 * Why a request is stuck, beside its diagram.
 * @param {Data} why
 * @param {string} report
 * @param {import("./api.js").Outcome} diagram
 */
export function showRequest(why, report, diagram) {
  const history = (why.recentHistory ?? []).map((/** @type {Data} */ past) => ({
    Step: past.state, With: past.assignees, From: minute(past.startDate), To: minute(past.endDate),
  }));
  const overview = () => el("div", { className: "request" },
    el("div", {}, notice("verdict", why.verdict, why.nextStep), ...(why.currentSteps ?? []).map(stepOf),
      ...(why.unread ?? []).map((/** @type {string} */ what) => notice("warning", what))),
    el("div", {}, ...remarks(diagram), diagram.result && picture(diagram.result.svg, "The process, with the request's path and current step marked"),
      el("h3", {}, "Recent history"), table(history)));
  return tabs({ Overview: overview, Text: () => prose(report), JSON: () => json(why) });
}
