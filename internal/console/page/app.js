// @ts-check
// Shows the view that the address names. Each view has its own elements, so a late answer cannot land in another.
import { address, current } from "./address.js";
import { byId, div, el, fill, heading, link, notice } from "./dom.js";
import { drawMenu, startMenu } from "./menu.js";
import { offer, operationOf } from "./session.js";
import { language, t } from "./text.js";
import { dataset, datasets } from "./views/datasets.js";
import { documents } from "./views/documents.js";
import { log } from "./views/log.js";
import { command, operation } from "./views/operation.js";
import { process, processes } from "./views/processes.js";
import { request } from "./views/request.js";
import { requests } from "./views/requests.js";
import { triage } from "./views/triage.js";
import { writes } from "./views/writes.js";

/** @type {Map<string, (view: import("./address.js").View) => import("./dom.js").Child[]>} */
const views = new Map(Object.entries({ triage, requests, request, processes, process, datasets, dataset, documents, log, writes, operation, command }));

/** @type {HTMLSelectElement} */
const envChoice = byId("env");
const main = byId("view");
let leave = new AbortController();

/** @type {(env: import("./api.js").Environment) => string} */
const nameOf = ({ name, production }) => (production ? `${name} (${t("PRODUCTION")})` : name);

/** @type {(env: string) => string} */
function sameViewOn(env) {
  const { name, subject, query } = current();
  return address(name, subject, query, env);
}

/** @param {import("./api.js").Environment} [env] */
function showEnv(env) {
  const kind = env?.production ? t("PRODUCTION") : env?.standIn && t("Stand-in with fictional data, not a real server");
  envChoice.value = env?.name ?? "";
  document.body.classList.toggle("production", Boolean(env?.production));
  fill(byId("where"), env?.problem ?? [kind, !env?.standIn && env?.host, env?.readOnly && t("read-only")].filter(Boolean).join(" · "));
}

const chooseEnv = () => [
  heading(t("Choose an environment")),
  div("card", div("row", ...offer.envs.map((env) => Object.assign(link(sameViewOn(env.name), nameOf(env)), { className: "button" })))),
];

/** @type {(view: import("./address.js").View) => import("./dom.js").Child[]} */
function draw(view) {
  if (offer.problem) return [notice("error", offer.problem)];
  const needsNoEnv = view.name === "command" || (view.name === "operation" && !operationOf(view.subject)?.takesEnv);
  if (!view.env && !needsNoEnv) return chooseEnv();
  try {
    return views.get(view.name)?.(view) ?? [notice("error", t("There is no such page."))];
  } catch (cause) {
    return [notice("error", t("There is no such page."), /** @type {Error} */ (cause).message)];
  }
}

function show() {
  leave.abort();
  leave = new AbortController();
  const view = { ...current(), signal: leave.signal };
  const filterInUse = document.activeElement?.closest(".filters") && document.activeElement.id;
  showEnv(view.env);
  drawMenu();
  fill(main, ...draw(view));
  document.title = [view.env?.production && t("PRODUCTION"), main.querySelector("h1")?.textContent, view.env?.name, "fluig console"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  if (document.activeElement === envChoice) return;
  const firstBox = view.name === "operation" && main.querySelector("form :is(input, select, textarea, button)");
  /** @type {HTMLElement | null} */ ((filterInUse && byId(filterInUse)) || firstBox || main.querySelector("h1"))?.focus({ preventScroll: true });
}

document.documentElement.lang = language;
byId("env-caption").textContent = t("Environment");
envChoice.append(el("option", { value: "", disabled: true }, t("Choose…")), ...offer.envs.map((env) => el("option", { value: env.name }, nameOf(env))));
envChoice.onchange = () => { location.hash = sameViewOn(envChoice.value); };
if (!location.hash) history.replaceState(null, "", address("triage"));
addEventListener("hashchange", () => (location.hash.startsWith("#token=") ? location.reload() : show()));
startMenu();
show();
