// @ts-check
// What is stuck or late, and the next step for each.
import { address } from "../address.js";
import { withLinks } from "../commands.js";
import { badge, div, el, heading, link, notice } from "../dom.js";
import { listOf, panel } from "../panel.js";
import { duration, number, t } from "../text.js";
import { requestLink } from "../values.js";
import { advisedAction, causeName } from "./words.js";

/** @param {import("../address.js").View} view */
export function triage(view) {
  const cause = view.query.get("cause");
  return [
    heading(t("Triage"), cause && link(address("triage"), t("Show every cause"))),
    panel(view, "", "triage", { cause: cause ? [cause] : undefined }, (answer) => [
      div("tiles",
        tile(address("requests"), answer.result.openRequests, t("Open requests")),
        ...Object.entries(answer.result.counts ?? {}).filter(([, count]) => count).map(([name, count]) => tile(address("triage", "", { cause: name }), count, causeName(name)))),
      !answer.total ? notice("done", t("Nothing is stuck or late.")) : listOf(answer, "", [
        [t("Request"), (item) => requestLink(item.processInstanceId)],
        [t("Cause"), (item) => badge(item.stuck ? "bad" : "warning", causeName(item.cause))],
        [t("Step"), (item) => div("", item.stateName, el("small", {}, link(address("process", item.processId), item.processId)))],
        [t("Waiting for"), (item) => item.startDate && el("time", { title: item.startDate }, duration((Date.now() - Date.parse(item.startDate)) / 1000))],
        [t("Problem"), (item) => div("sentence", item.problem.replace(/^./, (/** @type {string} */ first) => first.toUpperCase()),
          el("small", {}, item.advice), item.otherwise && el("small", {}, withLinks(item.otherwise)))],
        [t("Next step"), (item) => advisedAction(item.next) ?? el("code", {}, item.next)],
      ]),
    ]),
  ];
}

/** @type {(href: string, count: number, label: string) => HTMLElement} */
const tile = (href, count, label) => el("a", { href, className: "tile" }, el("b", {}, number(count ?? 0)), label);
