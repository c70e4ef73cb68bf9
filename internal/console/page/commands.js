// @ts-check
// Reads commands, so that one in a hint or in the search box opens its form.
import { address } from "./address.js";
import { el, link } from "./dom.js";
import { offer } from "./session.js";

/**
 * @typedef {import("./api.js").Operation} Operation
 * @typedef {{operation: Operation, words: Record<string, string[]>, env?: string, ignored: string[], length: number}} Command
 */

const shellWord = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"`\\])+/gs;
const generalSwitches = ["yes", "dry-run", "bom", "exit-code"];

/** @type {(word: string) => string} */
const unquote = (word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, (_, single, double, escaped) => single ?? double ?? escaped);

/**
 * Reads the command that text starts with. In a sentence it ends at punctuation, or at a word that cannot be its own.
 * @type {(text: string, inSentence?: boolean) => Command | undefined}
 */
export function readCommand(text, inSentence = false) {
  const line = inSentence ? text.replace(/([.,;:](\s|$)|[`)\n]).*/s, "") : text;
  const operation = offer.operations.filter((o) => `${line} `.startsWith(`fluig ${o.command} `)).sort((a, b) => b.command.length - a.command.length)[0];
  if (!operation) return undefined;
  /** @type {Command} */
  const command = { operation, words: {}, ignored: [], length: `fluig ${operation.command}`.length };
  const tokens = [...line.matchAll(shellWord)].filter((token) => token.index > command.length);
  const positional = operation.fields.filter((field) => field.positional);
  const next = () => {
    const token = tokens.shift();
    if (token) command.length = token.index + token[0].length;
    return unquote(token?.[0] ?? "");
  };
  /** @type {(name: string, word: string) => unknown} */
  const add = (name, word) => (command.words[name] ??= []).push(word);
  for (let flagsEnded = false; tokens.length;) {
    const word = tokens[0][0];
    if (word === "--") {
      flagsEnded = Boolean(next());
    } else if (!flagsEnded && /^'?--/.test(word)) {
      const [, flag, inline] = /^--([^=]*)(?:=(.*))?$/s.exec(next()) ?? [];
      const field = operation.fields.find((f) => f.flag === flag);
      const value = inline ?? (field?.isSwitch || generalSwitches.includes(flag) ? "true" : next());
      if (field) add(field.name, value);
      else if (flag === "env") command.env = value;
      else if (flag !== "yes" && flag !== "dry-run") command.ignored.push(`--${flag}`);
    } else if (positional.length && (!inSentence || /^\d+$/.test(word) || (positional[0].required && positional[0].kind === "text"))) {
      add(positional[0].name, next());
      if (positional[0].kind !== "list") positional.shift();
    } else if (inSentence) {
      break;
    } else {
      command.ignored.push(next());
    }
  }
  return command;
}

/**
 * Text in which each command is a link.
 * @param {string} text
 */
export function withLinks(text) {
  const node = el("span", {});
  for (const part of text.split(/(?=\bfluig [a-z])/)) {
    const length = readCommand(part, true)?.length ?? 0;
    if (length) node.append(link(address("command", part.slice(0, length)), el("code", {}, part.slice(0, length))));
    node.append(part.slice(length));
  }
  return node;
}
