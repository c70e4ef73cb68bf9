// @ts-check
// The names that the views have for Fluig's states.
import { action, address } from "../address.js";
import { readCommand } from "../commands.js";
import { badge } from "../dom.js";
import { inWords, t } from "../text.js";

/** @type {Record<string, [tone: Parameters<typeof badge>[0], text: string]>} */
const statuses = { OPEN: ["", t("Open")], FINALIZED: ["good", t("Finished")], CANCELED: ["warning", t("Canceled")] };

/** @type {(status: string) => HTMLElement} */
export const statusBadge = (status) => badge(...(statuses[status] ?? ["", status]));

/** @type {Record<string, string>} */
const causes = {
  inactive_assignee: t("Holder is inactive"), empty_pool: t("Nobody in the pool"), service_error: t("Service task failed"),
  stalled: t("Service task stalled"), no_step: t("In no step"), overdue: t("Overdue"),
};

/** @type {(cause: string) => string} */
export const causeName = (cause) => causes[cause] ?? inWords(cause);

/** @type {Record<string, string>} */
const actions = {
  "request transfer": t("Transfer…"), "request retry": t("Retry…"), "request skip": t("Skip the task…"), "request deadline": t("Change the deadline…"),
  "request take": t("Take…"), "request move": t("Move…"), "request cancel": t("Cancel the request…"), "request comment": t("Comment…"),
  "user handover": t("Hand over all tasks…"), "user activate": t("Activate the user…"), "group add": t("Add a member…"), "role add": t("Add a member…"),
};

/** @type {(command: string) => string} */
export const actionName = (command) => actions[command] ?? `${command}…`;

/**
 * A button for a command that the program advises. There is none if it cannot be run here.
 * @param {string} line
 */
export function advisedAction(line) {
  const operation = readCommand(line)?.operation;
  const anchor = operation && action(actionName(operation.command), operation.command);
  return anchor && Object.assign(anchor, { href: address("command", line), title: line });
}
