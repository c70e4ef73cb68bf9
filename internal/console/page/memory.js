// @ts-check
// What outlives a reload. It stays in this tab, and goes when the tab is closed.
import { parse } from "./api.js";

// These did not fit in the tab's storage, so the browser asks before it drops them.
const unsaved = new Map();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

/** @type {(key: string, value: unknown) => void} */
export function remember(key, value) {
  forget(key);
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/** @type {(key: string) => any} */
export const recall = (key) => unsaved.get(key) ?? parse(sessionStorage.getItem(key) ?? "null");

/** @param {string} key */
export function forget(key) {
  unsaved.delete(key);
  sessionStorage.removeItem(key);
}

/**
 * The page and the search of a table belong to the history entry, so that Back returns to them.
 * @type {(table: string) => import("./api.js").Position}
 */
export const positionOf = (table) => history.state?.[table] ?? {};

/** @type {(table: string, position: import("./api.js").Position) => void} */
export const keepPosition = (table, position) => history.replaceState({ ...history.state, [table]: position }, "");
