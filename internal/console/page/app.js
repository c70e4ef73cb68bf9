// @ts-check
import * as api from "./api.js";
import { byId, el } from "./dom.js";
import { fields } from "./form.js";
import { markChosen, startMenu } from "./menu.js";
import { showRequest } from "./request.js";
import { notice, remarks, show } from "./result.js";
import { review } from "./review.js";

const whyTool = "fluig_request_why";

const { envs, operations } = await api.open().catch((/** @type {Error} */ cause) => {
  byId("welcome").replaceChildren(notice("error", cause.message));
  return { envs: [], operations: [] };
});
/** @type {HTMLSelectElement} */
const envChoice = byId("env");
/** @type {HTMLFormElement} */
const form = byId("form");
/** @type {HTMLButtonElement} */
const runButton = byId("run");
const output = byId("result");

/** @type {{operation: api.Operation, read: () => api.Data} | undefined} */
let chosen;

const currentEnv = () => envs.find(({ name }) => name === envChoice.value);

/** @returns {api.Data} */
const currentArgs = () => ({ ...chosen?.read(), ...(chosen?.operation.schema.properties?.env && envChoice.value && { env: envChoice.value }) });

function showEnv() {
  const env = currentEnv();
  const kind = env?.production ? "PRODUCTION" : env?.standIn ? "Stand-in with fictional data, not a real server" : "";
  document.body.classList.toggle("production", Boolean(env?.production));
  document.title = [env?.production && kind, env?.name, "fluig console"].filter(Boolean).join(" · ");
  byId("where").textContent = env?.problem ?? [kind, !env?.standIn && env?.host, env?.readOnly && "read-only"].filter(Boolean).join(" · ");
  output.replaceChildren(); // one environment's data never stands under another's name
  showCommand();
}

let latestCommand = 0;

async function showCommand() {
  if (!chosen) return;
  const mine = ++latestCommand;
  let text;
  try {
    text = await api.command(chosen.operation.tool, currentArgs());
  } catch (cause) {
    text = `# ${/** @type {Error} */ (cause).message}`;
  }
  if (mine !== latestCommand) return;
  byId("command").textContent = text;
  byId("copy").textContent = "Copy";
}

/** @type {(operation: api.Operation, values?: api.Data) => void} */
function choose(operation, values) {
  const { nodes, read } = fields(operation.schema, operation.labels, operation.long, values);
  chosen = { operation, read };
  markChosen(operation);
  byId("welcome").hidden = true;
  form.hidden = false;
  byId("title").textContent = operation.command;
  byId("about").textContent = `${operation.summary}. ${operation.notes}`;
  byId("fields").replaceChildren(...nodes);
  runButton.textContent = operation.writes ? "Review…" : "Run";
  output.replaceChildren();
  /** @type {HTMLElement} */ (form.querySelector("input, select, textarea, button")).focus();
  showCommand();
}

/** @param {string} id */
function openRequest(id) {
  choose(/** @type {api.Operation} */ (operations.find(({ tool }) => tool === whyTool)), { processInstanceId: id });
  form.requestSubmit();
}

/** @type {(operation: api.Operation, args: api.Data, env?: api.Environment) => Promise<HTMLElement[]>} */
async function perform(operation, args, env) {
  let outcome = await api.run(operation.tool, operation.writes ? { ...args, dryRun: true } : args);
  if (env && outcome.result?.dryRun && outcome.result.action !== "none" && !outcome.error) {
    if (env !== currentEnv() || !(await review(operation.command, env, outcome))) return [notice("warning", "Cancelled. Nothing was changed.")];
    outcome = await api.run(operation.tool, { ...args, confirm: true });
  }
  const { result, text, error } = outcome;
  if (!result) return remarks(outcome);
  if (operation.tool === whyTool) return [...remarks(outcome), showRequest(result, text ?? "", await api.run("fluig_request_diagram", args))];
  const done = operation.writes && !error ? [notice("done", result.dryRun ? "There was nothing to change." : `Done on ${env?.name}.`)] : [];
  return [...done, ...remarks(outcome), show(operation, result, text, openRequest)];
}

form.onsubmit = async (event) => {
  event.preventDefault();
  if (!chosen || form.ariaBusy) return;
  const { operation } = chosen;
  const env = currentEnv();
  if (!env && operation.schema.required?.includes("env")) {
    output.replaceChildren(notice("warning", "Choose an environment first."));
    envChoice.focus();
    return;
  }
  // The choice is frozen meanwhile, so that the answer appears under the name it came from.
  form.ariaBusy = "true";
  envChoice.disabled = byId("operations").inert = true;
  output.replaceChildren(el("p", { className: "working" }, "Working…"));
  try {
    output.replaceChildren(...(await perform(operation, currentArgs(), env)));
  } catch (cause) {
    output.replaceChildren(notice("error", /** @type {Error} */ (cause).message));
  }
  form.ariaBusy = null;
  envChoice.disabled = byId("operations").inert = false;
};
form.oninput = showCommand;
form.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
};
byId("copy").onclick = async () => {
  await navigator.clipboard.writeText(byId("command").textContent ?? "");
  byId("copy").textContent = "Copied";
};

envChoice.append(...envs.map(({ name, production }) => el("option", { value: name }, production ? `${name} (PRODUCTION)` : name)));
envChoice.onchange = showEnv;
startMenu(operations, choose);
