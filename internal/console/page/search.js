// @ts-check
// Finds views, requests and operations from what a person types.
import { address, formAddress } from "./address.js";
import { readCommand } from "./commands.js";
import { searchWords } from "./portuguese.js";
import { offer } from "./session.js";
import { fold, t } from "./text.js";

/** @typedef {{href: string, title: string, note?: string, writes?: boolean}} Entry */

/** The working views. The last member holds more words that find each. */
export const places = /** @type {const} */ ([
  ["triage", t("Triage"), "triage stuck late overdue request"],
  ["requests", t("Requests"), "request open list find"],
  ["processes", t("Processes"), "process statistic list"],
  ["datasets", t("Datasets"), "dataset list run edit script"],
  ["documents", t("Documents"), "document folder file ged list browse"],
  ["log", t("Log"), "log server error"],
  ["writes", t("Recent writes"), "recent write undo change history"],
]);

/** The groups of operations, by the first word of the command. */
const groups = /** @type {const} */ ([
  [t("Requests and tasks"), "request task", ["request", "task", "triage"]],
  [t("Processes"), "process workflow", ["process"]],
  [t("Datasets and SQL"), "dataset sql", ["dataset", "db"]],
  [t("Forms and cards"), "form card record", ["form", "card"]],
  [t("Documents"), "document folder file", ["ged"]],
  [t("People"), "people user", ["user", "group", "role", "replacement"]],
  [t("Project"), "project", ["check", "diff", "deploy", "pull", "grep", "uses", "test", "init", "new", "undo"]],
  ["RM", "rm erp", ["rm"]],
  [t("Server"), "server", []],
]);

/** @type {(operation: import("./api.js").Operation) => typeof groups[number]} */
const groupOf = ({ command }) => groups.find(([, , nouns]) => nouns.some((noun) => noun === command.split(" ")[0])) ?? groups[groups.length - 1];

/** @type {(operation: import("./api.js").Operation) => Entry} */
const entryOf = ({ command, summary, writes, rarelyWrites }) => ({ href: formAddress(command), title: command, note: summary, writes: writes && !rarelyWrites });

/** @type {() => [string, Entry[]][]} */
export const grouped = () => groups.map((group) => [group[0], offer.operations.filter((o) => groupOf(o) === group).map(entryOf)]);

/** @type {(word: string) => string} */
const singular = (word) => (word.length > 3 ? word.replace(/(?<=ss)es$|(?<!s)s$/, "") : word);

/** @type {(typed: string) => Entry[]} */
export function search(typed) {
  const query = typed.trim();
  if (readCommand(query)) return [{ href: address("command", query), title: t("Open this command's form"), note: query }];
  const [, request] = /^(?:[\p{L} ]*[ #]|#)?(\d+)$/u.exec(query) ?? [];
  // Each word typed stands for itself, or for its English meaning.
  const words = fold(query).split(/\s+/).filter((word) => !searchWords.ignored.includes(word))
    .map((word) => [singular(word), ...Object.entries(searchWords.stems).filter(([stem]) => word.startsWith(stem)).map(([, english]) => english)]);
  /** @type {(text: string) => boolean} */
  const matches = (text) => words.every((meanings) => meanings.some((word) => fold(text).includes(word)));
  /** @type {(o: import("./api.js").Operation) => number} */
  const rank = (o) => {
    const described = `${o.command} ${o.summary} ${groupOf(o)[1]} ${o.fields.flatMap((field) => field.item?.options ?? [])}`;
    return [o.command === query || o.tool === query, matches(o.command), !o.writes && matches(described), matches(described), matches(`${o.tool} ${o.notes}`)].indexOf(true);
  };
  const operations = offer.operations.map((o) => ({ o, rank: rank(o) })).filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || Number(a.o.writes) - Number(b.o.writes));
  return [
    ...(request ? [{ href: address("request", request), title: t("Request {0}", request) }] : []),
    ...operations.filter(({ rank }) => rank === 0 && query.includes(" ")).map(({ o }) => entryOf(o)),
    ...places.filter(([, title, more]) => matches(`${title} ${more}`)).sort((a, b) => Number(matches(b[1])) - Number(matches(a[1])))
      .map(([name, title]) => ({ href: address(name), title })),
    ...operations.filter(({ rank }) => rank > 0 || !query.includes(" ")).map(({ o }) => entryOf(o)),
  ];
}
