// @ts-check
// A request's form, under the labels and in the order of the form's own page.
import { el } from "../dom.js";
import { t } from "../text.js";
import { facts, table } from "../values.js";

/**
 * @param {Record<string, string>} cells A cell of child row N is named field___N.
 * @param {{field: string, label: string, table?: string}[]} labels
 */
export function cardFields(cells, labels) {
  const known = new Map(labels.map((label, at) => [label.field.toLowerCase(), { ...label, at }]));
  /** @type {(name: string) => {label: string, table?: string, at: number}} */
  const about = (name) => known.get(name.toLowerCase()) ?? { label: "", at: labels.length };
  /** @type {(names: string[]) => string[]} */
  const inOrder = (names) => [...new Set(names)].sort((a, b) => about(a).at - about(b).at);

  /** @type {string[]} */
  const main = [];
  /** @type {Map<string, Map<number, Record<string, string>>>} */
  const tables = new Map();
  for (const [cell, value] of Object.entries(cells)) {
    const [, name, row] = /^(.*)___(\d+)$/.exec(cell) ?? [];
    if (!row) {
      if (value || !about(cell).table) main.push(cell); // not the empty model row of a child table
      continue;
    }
    const title = about(name).table ?? t("Child rows");
    const rows = tables.get(title) ?? new Map();
    tables.set(title, rows.set(Number(row), { ...rows.get(Number(row)), [name]: value }));
  }

  return [
    facts(inOrder(main).map((name) => [el("span", { title: name }, about(name).label || name), cells[name]])),
    ...[...tables].flatMap(([title, rows]) => [
      el("h3", {}, title),
      table([...rows].sort(([a], [b]) => a - b), [
        ["#", (row) => String(row[0])],
        ...inOrder([...rows.values()].flatMap(Object.keys)).map((name) => /** @type {import("../values.js").Column} */ ([about(name).label || name, (row) => row[1][name]])),
      ]),
    ]),
  ];
}
