// @ts-check
// The list of requests, with its filters.
import { action, address } from "../address.js";
import { heading, link, notice } from "../dom.js";
import { filters, listOf, panel, processSuggestions } from "../panel.js";
import { number, t } from "../text.js";
import { column } from "../values.js";
import { statusBadge } from "./words.js";

const usualLimit = 500;

/** @param {import("../address.js").View} view */
export function requests(view) {
  const { numbers, process, status = "OPEN", assignee, requester, from, to, limit = usualLimit } = Object.fromEntries(view.query);
  const args = numbers // a number finds its request whatever its status
    ? { processInstanceId: numbers.split(/[\s,]+/).filter(Boolean) }
    : { processId: process && [process], status: status === "any" ? undefined : [status], assignee, requester, from, to, limit };
  const more = address("requests", "", { ...Object.fromEntries(view.query), limit: String(Number(limit) * 4) });
  return [
    heading(t("Requests"), action(t("Start a request…"), "request start", { processId: process })),
    filters(view, [
      { name: "numbers", label: t("Number") },
      { name: "process", label: t("Process"), suggestions: processSuggestions(view) },
      { name: "status", label: t("Status"), options: [["OPEN", t("Open")], ["FINALIZED", t("Finished")], ["CANCELED", t("Canceled")], ["any", t("Any")]] },
      { name: "assignee", label: t("Holder") },
      { name: "requester", label: t("Requester") },
      { name: "from", label: t("Started from"), type: "date" },
      { name: "to", label: t("Started until"), type: "date" },
    ]),
    panel(view, "", "request list", args, (answer) => [
      answer.result.hasNext && notice("warning", t("These are the newest {0}. The server has more.", number(answer.total ?? 0)), link(more, t("Load more"))),
      listOf(answer, t("No request matches."), [
        column("processInstanceId", t("Request")),
        [t("Process"), (r) => link(address("process", r.processId), r.processDescription || r.processId)],
        [t("Status"), (r) => statusBadge(r.status)],
        column("requester.name", t("Requester")),
        column("startDate", t("Started")),
        column("step", t("Step")),
        column("holder", t("Holder")),
      ]),
    ]),
  ];
}
