// @ts-check
// Takes a form's values to the server. A write goes through its dry run and review, and is bound to what was reviewed.
import * as api from "./api.js";
import { review } from "./review.js";

/**
 * @typedef {object} Attempt
 * @property {api.Operation} operation
 * @property {api.Data} args
 * @property {[string, Blob][]} files
 * @property {api.Environment | undefined} env
 * @property {boolean} skipsReview
 * @property {AbortSignal} left The person left the view.
 * @property {AbortSignal} stopped The person pressed Stop.
 * @property {(id: string, applies: boolean) => void} started Called before the call whose outcome counts is sent.
 */

/**
 * Resolves to nothing if the person chose to change nothing.
 * @type {(attempt: Attempt) => Promise<{outcome: api.Outcome, applied: boolean} | undefined>}
 */
export async function perform({ operation, args, files, env, skipsReview, left, stopped, started }) {
  const folder = files.length ? crypto.randomUUID() : undefined;
  const givenUp = AbortSignal.any([left, stopped]);

  /** @type {(more: api.Data, signal?: AbortSignal) => Promise<api.Outcome>} */
  function send(more, signal) {
    const id = crypto.randomUUID();
    if (!more.dryRun) started(id, Boolean(more.confirm));
    stopped.addEventListener("abort", () => api.stop(id));
    return api.run({ id, tool: operation.tool, args: { ...args, ...more }, folder, keep: !more.dryRun }, signal);
  }

  /** @type {api.Outcome | undefined} */
  let outcome;
  try {
    for (const [name, content] of files) await api.upload(String(folder), name, content, givenUp);
    outcome = await send(operation.writes ? { dryRun: true } : {}, givenUp);
    const planToken = outcome.result?.planToken;
    if (!env || !planToken || outcome.error || outcome.result?.action === "none") {
      if (operation.writes && !outcome.error) started(outcome.id, false);
      return { outcome, applied: false };
    }
    if (givenUp.aborted || !(skipsReview || (await review(operation.command, env, outcome, left)))) return undefined;
    // No signal: only the server can say what became of a write, even one that was stopped.
    outcome = await send({ confirm: true, planToken });
    return { outcome, applied: true };
  } finally {
    if (folder && !outcome?.file && (operation.writes || !left.aborted)) api.discard(folder);
  }
}
