// @ts-check
// What this console offers.
import { open } from "./api.js";

/** @type {Awaited<ReturnType<typeof open>> & {problem?: string}} */
export const offer = await open().catch((/** @type {Error} */ cause) => ({ env: "", envs: [], operations: [], problem: cause.message }));

/** @type {(command: string) => import("./api.js").Operation | undefined} */
export const operationOf = (command) => offer.operations.find((o) => o.command === command || o.tool === command);
