// @ts-check
import { byId } from "./dom.js";
import { json, prose, remarks } from "./result.js";

/**
 * Shows a dry run, and resolves to whether the person wants it done.
 * @param {string} command
 * @param {import("./api.js").Environment} env
 * @param {import("./api.js").Outcome} plan
 * @returns {Promise<boolean>}
 */
export function review(command, env, plan) {
  /** @type {HTMLDialogElement} */
  const dialog = byId("review");
  /** @type {HTMLInputElement} */
  const typed = byId("typed");
  /** @type {HTMLButtonElement} */
  const apply = byId("apply");
  byId("review-title").textContent = `${command} on ${env.name}`;
  byId("plan").replaceChildren(...remarks(plan), plan.text ? prose(plan.text) : json(plan.result ?? {}));
  apply.disabled = env.production;
  byId("type-name").hidden = !env.production;
  typed.value = dialog.returnValue = "";
  typed.oninput = () => { apply.disabled = typed.value !== env.name; };
  byId("cancel").onclick = () => dialog.close();
  dialog.showModal();
  (env.production ? typed : byId("cancel")).focus();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.returnValue === "apply"); });
}
