// @ts-check
// The dialog that stands between a write's form and the server.
import { button, commandLine, div, el } from "./dom.js";
import { remarks } from "./result.js";
import { t } from "./text.js";
import { details, prose } from "./values.js";

/**
 * Shows a dry run, and resolves to whether the person wants it done. Leaving the view means no.
 * @param {string} command
 * @param {import("./api.js").Environment} env
 * @param {import("./api.js").Outcome} plan
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export function review(command, env, plan, signal) {
  const { planToken, dryRun, warnings, ...change } = plan.result ?? {};
  const apply = el("button", { className: "primary", value: "apply", disabled: env.production }, t("Apply"));
  const leave = button(t("Change nothing"), () => dialog.close());
  const typed = el("input", { autocomplete: "off", spellcheck: false, oninput: () => { apply.disabled = typed.value !== env.name; } });
  const title = t("{0} on {1}", command, env.name);
  const dialog = el("dialog", { ariaLabel: title }, el("form", { method: "dialog" },
    el("h2", {}, title),
    div("plan", ...remarks(plan), plan.text ? prose(plan.text) : details(change)),
    commandLine(plan.command ?? ""),
    env.production && el("label", { className: "type-name" }, t("This is production. Type its name to go on"), typed),
    div("row", apply, leave)));
  document.body.append(dialog);
  dialog.showModal();
  (env.production ? typed : leave).focus();
  signal.addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "apply");
    };
  });
}
