// @ts-check
// Any operation, opened from the menu or from a command.
import { address, presetsOf, withoutPlaceholders } from "../address.js";
import { argumentsOf } from "../api.js";
import { readCommand } from "../commands.js";
import { badge, div, el, fill, heading, link, notice } from "../dom.js";
import { operationForm } from "../operation.js";
import { allRows, read } from "../panel.js";
import { offer, operationOf } from "../session.js";
import { t } from "../text.js";

/** @typedef {import("../address.js").View} View */

/** @param {View} view */
export function operation(view) {
  const chosen = operationOf(view.subject);
  if (!chosen) return [notice("error", t("This console does not offer {0}.", view.subject))];
  const presets = presetsOf(view);
  const [request, ignored] = [presets.processInstanceId, view.query.get("ignored")];
  return [
    heading(chosen.command, chosen.writes && !chosen.rarelyWrites && badge("warning", t("writes")), request && link(address("request", String(request)), t("Request {0}", request))),
    el("p", { className: "faint about", lang: "en" }, `${chosen.summary}. ${chosen.notes}`),
    chosen.writesFiles && notice("warning", t("It can write files in the folder where fluig console runs.")),
    ignored && notice("warning", t("The form has no box for this part of the command: {0}", ignored)),
    operationForm(view, chosen, { presets }),
    chosen.fields.some((field) => field.name === "cardData") && fieldSuggestions(view, presets),
  ];
}

/**
 * Offers the fields of the request's form in the boxes for names.
 * @type {(view: View, presets: import("../api.js").Data) => HTMLElement}
 */
function fieldSuggestions(view, { processInstanceId, processId }) {
  const list = el("datalist", { id: "names" });
  if (!processInstanceId && !processId) return list;
  (processId ? read(view, "process form", { processId }) : read(view, "request get", { processInstanceId })).then(async ({ result }) => {
    const labels = result?.formId ? await labelsOf(view, result.formId) : [];
    fill(list, ...labels.map(({ field, label, table, options }) =>
      el("option", { value: table ? `${field}___1` : field }, [label, options?.join(" | ")].filter(Boolean).join(": "))));
  });
  return list;
}

/**
 * The fields of a form, in its page's order. There are none if the page cannot be read.
 * @type {(view: View, formId: number, signal?: AbortSignal) => Promise<{field: string, label: string, table?: string, options?: string[]}[]>}
 */
export const labelsOf = async (view, formId, signal = view.signal) => allRows(await read(view, "form labels", { documentId: formId }, signal), signal);

/**
 * Opens the form of a command. It runs nothing.
 * @param {View} view
 */
export function command(view) {
  const found = readCommand(view.subject);
  if (!found) return [notice("error", t("This console does not offer {0}.", view.subject))];
  if (found.env && !offer.envs.some(({ name }) => name === found.env)) return [notice("error", t("This console has no environment {0}.", found.env))];
  const place = div("");
  argumentsOf(found.operation.tool, found.words).then((args) => {
    if (view.signal.aborted) return;
    const presets = { ...withoutPlaceholders(args), ...(found.operation.worksOffline && found.env && { onServer: true }) };
    const query = { ...(Object.keys(presets).length > 0 && { with: JSON.stringify(presets) }), ...(found.ignored.length > 0 && { ignored: found.ignored.join(" ") }) };
    location.replace(address("operation", found.operation.command, query, found.env));
  }, (cause) => fill(place, notice("error", cause.message)));
  return [place];
}
