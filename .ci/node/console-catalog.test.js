// Takes every operation through its form, with the values of its documented example.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { fluig, json, openConsole, shell } from "./browser.js";
import { home } from "./start.js";

cpSync(join(import.meta.dirname, "../../examples/project"), home, { recursive: true });
const { page, go } = await openConsole("--env", "demo");
const operations = await page.evaluate(async () => (await import("./session.js")).offer.operations);

const demo = (...args) => json(...args, "--env", "demo");

function file(name, content) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), content);
  return name;
}

// These write only on a server that lacks a route, and the stand-in has it.
const onlyReads = (operation) => !operation.writes || operation.rarelyWrites || operation.command === "rm schema";

// The first command of an example that is this operation's, and the commands that prepare it.
function exampleOf({ command, example }) {
  const lines = example.split(/\n(?=fluig |printf )/);
  const at = lines.findIndex((line) => `${line} `.startsWith(`fluig ${command} `));
  assert.ok(at >= 0, `${command} has no example`);
  return { before: lines.slice(0, at), line: lines[at] };
}

// Opens a command's form, and gives its file boxes the files that the command names.
async function fillIn(operation, line) {
  await go(line);
  const presets = JSON.parse(new URLSearchParams(page.url().split("?")[1]).get("with") ?? "{}");
  for (const { name, upload, fileFlag } of operation.fields) {
    const input = page.locator(`[data-name=${name}] input`);
    const [, textFile] = (fileFlag && new RegExp(`--${fileFlag} (\\S+)`).exec(line)) ?? [];
    if (name === "passwordFile") await input.evaluate((box) => { box.value = "a long first password"; });
    else if (upload && presets[name]) await input.setInputFiles([presets[name]].flat().map((path) => join(home, path)));
    else if (textFile) {
      await input.setInputFiles(join(home, textFile));
      await page.waitForFunction((name) => document.querySelector(`[data-name=${name}] textarea`).value, name);
    }
  }
}

// These steps run inside the page, as a round trip for each click would take minutes in all.
await page.evaluate(() => {
  document.querySelector("main").hidden = true; // drawing would take most of the time, and the other tests look at it
  window.until = (condition) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`still waiting for ${condition}`)), 20_000);
    const observer = new MutationObserver(() => check());
    const check = () => condition() && (observer.disconnect(), resolve());
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    check();
  });
  window.all = (selector) => [...document.querySelectorAll(selector)];
  window.named = (name) => all("button").find((button) => button.textContent === name && !button.hidden);
  window.idle = () => until(() => !document.querySelector("[aria-busy]"));
});

const runAndRead = () => page.evaluate(async () => {
  (named("Run") ?? named("Review…")).click();
  await idle();
  const shown = { command: all("form .command code")[0].textContent, error: all(".error, .problem:not(:empty)")[0]?.textContent, pages: [], cells: [] };
  if (!named("JSON")) return shown;
  for (;;) {
    named("Table")?.click();
    if (named("Table")) shown.cells.push(...all(".page tbody tr").map((row) => [...row.cells].map((cell) => cell.querySelector("time")?.dateTime ?? (cell.querySelector("pre") ?? cell).textContent)));
    named("JSON").click();
    shown.pages.push(JSON.parse(all(".page pre")[0].textContent));
    const count = all(".count")[0]?.textContent;
    if (named("Next")?.ariaDisabled !== "false") return shown;
    named("Next").click();
    await until(() => all(".count")[0].textContent !== count);
  }
});

// Leaves out what differs between two runs: times, the calls that a cache saved, and where a file was put.
const steady = (value) => JSON.parse(JSON.stringify(value ?? null, (name, member) => {
  if (["answers", "dryRun", "planToken"].includes(name) || (name === "action" && member === "none")) return undefined;
  if (/^(ms|millis|milliseconds|.*(Ms|Millis)|lateMinutes|oldestOpenSeconds|.*OpenSeconds|generatedAt|until|time)$/.test(name)) return "varies";
  return typeof member === "string" ? member.replace(`${home}/`, "") : member;
}));

function copyOfProject() {
  const copy = mkdtempSync(join(home, ".copy-"));
  for (const name of readdirSync(home)) if (!name.startsWith(".")) cpSync(join(home, name), join(copy, name), { recursive: true });
  return copy;
}

async function compare(operation, line) {
  await fillIn(operation, line);
  // The command must find the project as the page did.
  const folder = operation.writesFiles ? copyOfProject() : home;
  const shown = await runAndRead();
  assert.ok(shown.pages.length, `${line}: ${shown.error}`);
  const printed = JSON.parse(await shell(`cd "${folder}" && ${shown.command} --format json`).catch((failed) => (shown.error ? failed.stdout : Promise.reject(failed))));
  const rowsOf = (result) => (Array.isArray(result) ? result : result[operation.list]);
  const [first, rows] = [shown.pages[0], rowsOf(printed)];
  if (!Array.isArray(rows)) return assert.deepEqual(steady(first), steady(printed), line);
  const joined = shown.pages.flatMap(rowsOf);
  assert.deepEqual(steady(Array.isArray(first) ? joined : { ...first, [operation.list]: joined }), steady(printed), line);
  assert.equal(shown.cells.length, rows.length, line);
  const columns = printed.columns ?? operation.columns ?? [];
  for (const [at, row] of steady(rows).entries()) {
    for (const [place, column] of columns.entries()) {
      const value = column.split(".").reduce((inner, name) => inner?.[name], row) ?? row[column];
      if (["string", "number"].includes(typeof value) && value !== "varies") assert.equal(shown.cells[at][place], String(value), `${line}: ${column}`);
    }
  }
  return rows.length;
}

// Runs every check, so that one run names all that fail.
async function each(items, check) {
  const failures = [];
  for (const item of items) await check(item).catch((cause) => failures.push(`${item.command}: ${cause.message.slice(0, 700)}`));
  assert.deepEqual(failures, []);
}

const failingProcess = `id: orders
name: Orders
steps:
  ask: {start: Ask, number: 1, next: send}
  send: {service: Send, number: 2, attempts: 1, onError: repair, next: done}
  repair: {task: Repair, number: 3, assign: {poolGroup: Compras}, next: send}
  done: {end: Done, number: 4}
`;

// Commands for the writes whose example would change nothing on fresh data.
const ownCommands = {
  undo: async () => `undo ${(await demo("dataset", "disable", "ds_produtos", "--yes")).undoId}`,
  "dataset enable": () => demo("dataset", "disable", "ds_produtos", "--yes").then(() => "dataset enable ds_produtos"),
  "process set-diagram": () => `process set-diagram compras --version 1 --file ${file("new.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')}`,
  "user handover": () => "user handover andre.simoes --to ana.souza --with-requester",
  async test() {
    await shell("mkdir small && cd small && fluig init && fluig new process small && fluig deploy --yes --env demo");
    return "test small/tests/small.test.js";
  },
  async "request retry"() {
    await demo("process", "publish", "--file", file("orders.yaml", failingProcess), "--yes");
    await demo("process", "set-event", "orders", "servicetask2", "--code", 'function servicetask2() { if (getValue("WKCurrentMovto") < 3) throw "down"; }', "--release", "--yes");
    return `request retry ${(await demo("request", "start", "orders", "--wait")).processInstanceId}`;
  },
};

test("every write goes from its form through review", async () => {
  const writes = operations.filter((o) => !onlyReads(o));
  assert.ok(writes.length > 60, `${writes.length} writes`);
  await each(writes, async (operation) => {
    const { before, line } = exampleOf(operation);
    await shell(["fluig demo reset", ...before].join(" && "));
    const own = await ownCommands[operation.command]?.();
    await fillIn(operation, own ? `fluig ${own} --env demo` : line);
    const said = await page.evaluate(async () => {
      named("Review…").click();
      await until(() => named("Apply") || !document.querySelector("form[aria-busy]"));
      if (!named("Apply")) return `no review: ${all(".problem:not(:empty), .outcome")[0].textContent}`;
      if (!all(".plan")[0].textContent.trim()) return "an empty review";
      named("Apply").click();
      await idle();
      return all(".outcome .notice")[0].textContent;
    });
    assert.match(said, /^Done on demo/);
  });
});

test("every read shows what its command prints", async () => {
  await shell("fluig demo reset && rm -r financeiro small"); // left by the writes
  const reads = operations.filter(onlyReads);
  assert.ok(reads.length > 85, `${reads.length} reads`);
  await each(reads, async (operation) => {
    const { before, line } = exampleOf(operation);
    if (before.length) await shell(before.join(" && "));
    await compare(operation, line);
  });
});

test("so do lists of more than one page", async () => {
  const numbers = Array.from({ length: 120 }, (_, at) => at + 1);
  file("many.csv", `valor\n${numbers.map((n) => `${n}.00`).join("\n")}\n`);
  for (const n of numbers) file(`many/${n}.txt`, `${n}`);
  await fluig("request", "start", "compras", "--input", "many.csv", "--yes", "--env", "prod");
  await fluig("ged", "push", "many", "/RH", "--yes", "--env", "prod");
  for (const line of ["request list --status open", "task list", "card list 21", "ged list /RH", "dataset run ds_produtos"]) {
    const rows = await compare(operations.find((o) => line.startsWith(o.command)), `fluig ${line} --env prod`);
    assert.ok(rows > 120, `${line} has ${rows} rows`);
  }
});
