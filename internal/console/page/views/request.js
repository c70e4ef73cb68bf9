// @ts-check
// One request: why it is where it is, what it holds, and what can be done with it.
import { action, address } from "../address.js";
import { withLinks } from "../commands.js";
import { badge, div, el, fill, heading, link, notice } from "../dom.js";
import { allRows, fileButton, panel, read } from "../panel.js";
import { moment, t } from "../text.js";
import { column, facts, picture, table, textOf } from "../values.js";
import { cardFields } from "./card.js";
import { labelsOf } from "./operation.js";
import { actionName, advisedAction, statusBadge } from "./words.js";

/**
 * @typedef {import("../api.js").Data} Data
 * @typedef {import("../address.js").View} View
 */

/** @type {(text: string) => HTMLElement} */
const nothing = (text) => el("p", { className: "faint" }, text);

/** @param {View} view */
export function request(view) {
  const id = { processInstanceId: view.subject };
  const [about, rest] = [div("row"), div("")];
  const summary = read(view, "request get", id);
  const verdict = panel(view, "", "request why", id, async ({ result: why }) => {
    const { result: head = {} } = await summary;
    fill(about, statusBadge(why.status), link(address("process", why.processId), head.processDescription || why.processId),
      el("span", { className: "faint" }, t("version {0}, started by {1} on {2}", why.processVersion, textOf(why.requester), moment(head.startDate ?? ""))));
    fill(rest, ...contents(view, id, head.formId));
    return [
      notice(`verdict ${why.status === "OPEN" ? "" : "done"}`, why.verdict, why.nextStep && withLinks(why.nextStep)),
      ...(why.unread ?? []).map((/** @type {string} */ what) => notice("warning", what)),
      div("steps", ...(why.currentSteps ?? []).map((/** @type {Data} */ step) => stepOf(why, step))),
      div("row actions", ...requestActions(why), fileButton(view, t("Download everything"), "request dossier", { ...id, destino: `request-${view.subject}.zip` })),
    ];
  });
  return [heading(t("Request {0}", view.subject), about), verdict, rest];
}

/** @type {(view: View, id: Data, formId?: number) => HTMLElement[]} */
const contents = (view, id, formId) => [
  panel(view, t("Diagram"), "request diagram", id, ({ result }) => [picture(result.svg, t("The process, with the request's path and current step marked"))]),
  div("columns",
    formId === 0 ? undefined : panel(view, t("Form"), "request card", id, async ({ result }, signal) => cardFields(result, formId ? await labelsOf(view, formId, signal) : [])),
    div("",
      panel(view, t("Attachments"), "request attachments", id, async (answer, signal) => {
        const files = (await allRows(answer, signal)).filter((file) => !file.mainForm);
        return [!files.length ? nothing(t("There are no attachments.")) : table(files, [
          column("documentName", t("Name")), column("user.name", t("By")), column("date", t("Date")),
          ["", (file) => fileButton(view, t("Download"), "request download",
            { ...id, attachmentSequence: file.attachmentSequence, destino: file.documentName.replace(/[\\/:*?"<>|]|^\.|[. ]$/g, "_") || "attachment" })],
        ])];
      }),
      panel(view, t("Comments"), "request comments", id, async (answer, signal) => [
        !answer.total && nothing(t("There are no comments.")),
        ...(await allRows(answer, signal)).map((comment) =>
          div("comment", el("small", {}, [comment.authorName || comment.author, moment(comment.date ?? ""), comment.stateName].filter(Boolean).join(" · ")), comment.text)),
      ]))),
  panel(view, t("History"), "request history", id, async (answer, signal) => [table(await allRows(answer, signal), [
    column("state.stateName", t("Step")), column("assignees", t("With")), column("startDate", t("Started")), column("endDate", t("Ended")), column("comment", t("Comment")),
  ])]),
];

/** @type {(why: Data, step: Data) => HTMLElement} */
function stepOf(why, step) {
  const people = step.people?.list?.map((/** @type {Data} */ person) => person.name + (person.active ? "" : ` (${t("inactive")})`));
  const inPool = step.assignee?.code?.startsWith("Pool:");
  /** @type {[string, import("../dom.js").Child][]} */
  const known = [
    [t("With"), textOf(step.assignee)],
    [t("Members"), inPool && people && (people.join(", ") || t("nobody"))],
    [t("Since"), moment(step.startDate ?? "")],
    [t("Deadline"), step.deadlineDate && el("span", {}, `${moment(step.deadlineDate)} `, step.lateMinutes && badge("bad", t("late")))],
    [t("Can go to"), (step.next ?? []).map((/** @type {Data} */ way) => way.state.stateName + (way.condition ? ` (${way.condition})` : "")).join("\n")],
  ];
  return div("step", el("h3", {}, `${step.state.sequence} · ${step.state.stateName}`), facts(known.filter(([, value]) => value)),
    div("row actions", ...stepActions(why, step)));
}

/** @type {(why: Data, step: Data) => (HTMLElement | undefined)[]} */
function stepActions(why, step) {
  const holder = step.assignee?.code ?? "";
  if (!holder || holder.startsWith("System:")) return [];
  const inPool = holder.startsWith("Pool:");
  const task = { processInstanceId: why.processInstanceId, fromState: step.state.sequence, threadSequence: why.currentSteps.length > 1 ? step.threadSequence : undefined };
  const canAct = step.people?.active !== 0;
  /** @type {Map<number, string>} */
  const ways = new Map((step.next ?? []).map((/** @type {Data} */ way) => (way.via ? [way.via, t("Move on…")] : [way.state.sequence, t("Move to {0}…", way.state.stateName)])));
  if (!ways.size) ways.set(0, t("Move on…"));
  return [
    ...(canAct ? [...ways].map(([to, label]) => action(label, "request move", { ...task, choosedState: to || undefined, take: inPool || undefined })) : []),
    inPool && canAct ? action(actionName("request take"), "request take", task, { atOnce: true }) : undefined,
    (why.currentSteps.length === 1 && advisedAction(why.actions?.find((/** @type {Data} */ advice) => advice.command?.startsWith("fluig request transfer "))?.command ?? ""))
      || action(actionName("request transfer"), "request transfer", task),
    action(actionName("request deadline"), "request deadline", task),
  ];
}

/** @type {(why: Data) => (HTMLElement | undefined)[]} */
function requestActions(why) {
  if (why.status !== "OPEN") return [];
  const isOnItsStep = /^fluig request (move|take|deadline|cancel) (?!.*--as-manager)|^fluig request transfer /;
  const advised = (why.actions ?? []).filter((/** @type {Data} */ advice) => !isOnItsStep.test(advice.command ?? ""));
  const id = { processInstanceId: why.processInstanceId };
  return [
    ...advised.map((/** @type {Data} */ advice) => advisedAction(advice.command ?? "")),
    action(actionName("request comment"), "request comment", id),
    action(actionName("request cancel"), "request cancel", id, { className: "danger" }),
  ];
}
