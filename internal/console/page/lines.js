// @ts-check
// A text box turns every line end into LF. This puts the original ones back.

/**
 * Gives each line of edited the end that it has in original. A new line gets the commoner end.
 * @type {(edited: string, original: string) => string}
 */
export function withLineEndsOf(edited, original) {
  /** @type {Map<string, string[]>} */
  const endsOfLine = new Map();
  let balance = 0;
  for (const [, line, end] of original.matchAll(/([^\r\n]*)(\r\n|\r|\n|$)/g)) {
    if (!end) continue;
    balance += end === "\r\n" ? 1 : -1;
    if (!endsOfLine.get(line)?.push(end)) endsOfLine.set(line, [end]);
  }
  const usual = balance > 0 ? "\r\n" : "\n";
  return edited.split("\n").map((line, at, all) => (at === all.length - 1 ? line : line + (endsOfLine.get(line)?.shift() ?? usual))).join("");
}
