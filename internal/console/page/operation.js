// @ts-check
// The form of an operation, with its draft, its command and its latest outcome.
import { action, address, takeClick } from "./address.js";
import * as api from "./api.js";
import { button, byId, commandLine, div, el, fill, link, notice, working } from "./dom.js";
import { buildForm } from "./form.js";
import { forget, keepPosition, positionOf, recall, remember } from "./memory.js";
import { perform } from "./perform.js";
import { downloadButton, remarks, showResult } from "./result.js";
import { language, t } from "./text.js";

/**
 * @typedef {api.Data} Data
 * @typedef {import("./dom.js").Child} Child
 * @typedef {{id: string, applies: boolean, args: Data, at: number}} Run
 * @typedef {object} Options
 * @property {Data} [presets] What the boxes start with.
 * @property {Data} [fixed] Arguments that have no box.
 * @property {boolean} [presetsAreTheServers] Its draft then belongs to one environment.
 * @property {string[]} [usual] The optional boxes to show at once.
 * @property {boolean} [skipsReview]
 * @property {(page: api.Outcome) => Child} [drawRows]
 */

/** @type {api.Field} */
const onServer = { name: "onServer", word: "use-the-server", kind: "switch", help: t("Otherwise it works on the project's files alone") };

/** @type {(view: import("./address.js").View, operation: api.Operation, options?: Options) => HTMLElement} */
export function operationForm(view, operation, { presets = {}, fixed = {}, presetsAreTheServers = false, usual, skipsReview = false, drawRows } = {}) {
  const { env } = view;
  const here = address(view.name, view.subject, view.query, env?.name);
  const [draftKey, runKey] = [`draft ${presetsAreTheServers ? here : address(view.name, view.subject, view.query, "-")}`, `run ${here}`];
  /** @type {{values: Data, base: string} | null} */
  const draft = recall(draftKey);
  let base = JSON.stringify(presets);
  const fields = [...(operation.worksOffline ? [onServer] : []), ...operation.fields.filter((field) => !(field.name in fixed))];
  const boxes = buildForm(fields, draft?.values ?? presets, usual);
  const command = commandLine("");
  const output = el("div", { className: "outcome", tabIndex: -1 });
  const submit = el("button", { className: "primary" }, "");
  const reset = button(presetsAreTheServers ? t("Discard my changes") : t("Clear"), () => {
    forget(draftKey);
    forget(runKey);
    dispatchEvent(new Event("hashchange"));
  }, "quiet");
  const draftNote = div("", presetsAreTheServers && draft && notice("warning", t("This is your unsaved draft."),
    draft.base !== base && t("The server's text has changed since you started it. Read the review with care.")));
  const form = el("form", { className: "card", noValidate: true }, draftNote, boxes.node, div("row actions", submit, fields.length > 0 && reset), command);

  /** @type {(values: Data) => Data} */
  const argsOf = ({ onServer = !operation.worksOffline, ...values }) => ({ ...fixed, ...values, ...(operation.takesEnv && onServer && env && { env: env.name }) });

  let latestCommand = 0;
  async function showCommand() {
    const mine = ++latestCommand;
    const args = argsOf(boxes.read().values);
    fill(submit, operation.writes && args.env && !operation.rarelyWrites && !skipsReview ? t("Review…") : t("Run"));
    command.ariaBusy = "true";
    const text = await api.command(operation.tool, args).catch((cause) => `# ${cause.message}`);
    if (mine !== latestCommand) return;
    fill(/** @type {Element} */ (command.firstElementChild), text);
    command.ariaBusy = null;
  }

  /** @type {(stop: () => void) => void} */
  function showWorking(stop) {
    form.ariaBusy = "true";
    fill(output, working(stop));
  }

  /** @type {(...children: Child[]) => void} */
  function show(...children) {
    form.ariaBusy = null;
    fill(output, ...children);
  }

  function reveal() {
    output.focus({ preventScroll: true });
    const { top, height } = output.getBoundingClientRect();
    if (top < 0 || top + Math.min(height, innerHeight / 2) > innerHeight) output.scrollIntoView({ block: "start" });
  }

  /** @type {(outcome: api.Outcome, applied: boolean, args: Data) => Child[]} */
  const describe = (outcome, applied, args) => [
    ...(applied && !skipsReview ? afterWrite(outcome, env?.name) : [outcome.result?.dryRun && !outcome.error && !operation.rarelyWrites && !outcome.total && notice("done", t("There was nothing to change."))]),
    ...remarks(outcome),
    outcome.file && notice("done", t("{0} is ready.", outcome.file), downloadButton(t("Download"), outcome.id, outcome.file)),
    outcome.result && showResult(operation, outcome, args, drawRows),
  ];

  async function run() {
    const { values, fault } = boxes.read();
    boxes.unmark();
    if (fault) return boxes.mark(fault.name, fault.message);
    const [args, stopping] = [argsOf(values), new AbortController()];
    keepPosition(operation.tool, {});
    forget(runKey);
    showWorking(() => stopping.abort());
    reveal();
    const done = await perform({
      operation, args, env, skipsReview, files: boxes.files(), left: view.signal, stopped: stopping.signal,
      started: (id, applies) => remember(runKey, { id, applies, args: shortArguments(args), at: Date.now() }),
    }).catch((cause) => ({ applied: false, outcome: /** @type {api.Outcome} */ ({ id: "", error: { code: "UPLOAD", message: cause.message } }) }));
    if (done?.applied && !done.outcome.error && base !== "{}") {
      forget(draftKey);
      fill(draftNote);
      base = presetsAreTheServers ? JSON.stringify(Object.fromEntries(Object.keys(presets).map((name) => [name, values[name]]))) : base;
    }
    if (view.signal.aborted) return done?.applied && !skipsReview && announce(operation, env?.name, done.outcome, here);
    if (!done) {
      show(notice("warning", t("Nothing was changed.")));
      return reveal();
    }
    const { failure, name } = done.outcome.error ? boxes.explain(done.outcome.error) : {};
    show(...describe({ ...done.outcome, error: failure }, done.applied, args));
    if (failure && name && !done.outcome.result) boxes.mark(name, [failure.message, failure.hint !== fields.find((f) => f.name === name)?.help && failure.hint].filter(Boolean).join(" — "));
    else reveal();
    if (done.outcome.file) /** @type {HTMLElement} */ (output.querySelector(".notice.done button")).click();
  }

  /** @param {Run} earlier */
  async function resume({ id, applies, args, at }) {
    showWorking(() => api.stop(id));
    const outcome = await api.outcome(id, positionOf(operation.tool), view.signal);
    if (outcome.error?.code === "NOT_KEPT" && !applies) return show();
    show(el("p", { className: "faint" }, t("From your run at {0}. Nothing was run again.", new Date(at).toLocaleTimeString(language))), ...describe(outcome, applies, args));
  }

  form.oninput = () => {
    const values = Object.entries(boxes.read().values).filter(([name]) => !fields.find((field) => field.name === name)?.upload);
    remember(draftKey, { values: Object.fromEntries(values), base: recall(draftKey)?.base ?? base });
    showCommand();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!form.ariaBusy) run();
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  showCommand();
  if (takeClick()) queueMicrotask(run); // by then the form is on the page
  else if (recall(runKey)) resume(recall(runKey));
  return div("operation", form, output);
}

/** @type {(args: Data) => Data} */
const shortArguments = (args) => Object.fromEntries(Object.entries(args).filter(([, value]) => JSON.stringify(value ?? "").length < 200));

/** @type {(outcome: api.Outcome, env?: string) => Child[]} */
function afterWrite({ result, error }, env) {
  if (error?.code === "NO_ANSWER" || error?.code === "NOT_KEPT") {
    return [notice("error", t("It is not known whether the write was done."), t("Look at the server before you send it again."))];
  }
  if (error) return [];
  const request = typeof result?.processInstanceId === "number" && result.processInstanceId;
  return [notice("done", t("Done on {0}.", env), div("row",
    request && Object.assign(link(address("request", request), t("Open request {0}", request)), { className: "button" }),
    result?.undoId && result.reversible !== false && action(t("Undo"), "undo", { undoId: result.undoId }, { atOnce: true })))];
}

/**
 * Tells how a write ended after the person left its form.
 * @type {(operation: api.Operation, env: string | undefined, outcome: api.Outcome, href: string) => void}
 */
function announce({ command }, env, { error }, href) {
  const message = notice(error ? "error" : "done", error ? t("{0} on {1} reported an error.", command, env) : t("{0} on {1} is done.", command, env),
    div("row", link(href, t("See the result")), button(t("Close"), () => message.remove(), "quiet")));
  message.querySelector("a")?.addEventListener("click", () => message.remove());
  byId("announcements").append(message);
}
