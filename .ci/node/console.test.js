// Drives the console in Chromium. SCREENSHOTS names a folder to keep pictures in.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { command, env, home, listen } from "./start.js";

const fluig = (...args) => execFileSync(command, args, { env, cwd: home, encoding: "utf8", stdio: "pipe" });
const url = await listen(["console"], env);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
});
after(() => browser.close());
const context = await browser.newContext({ viewport: { width: 1500, height: 860 }, permissions: ["clipboard-read", "clipboard-write"] });
const page = await context.newPage();
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("dialog", (dialog) => mishaps.push(`a script ran: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(new URL(url).origin) || mishaps.push(`fetched ${request.url()}`));
await page.goto(url);
await page.getByText("dataset run").waitFor();

const shot = (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
const sees = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

async function pick(operation, ...values) {
  await page.locator("#search").fill(operation);
  await page.keyboard.press("Enter");
  for (const value of values) {
    await page.keyboard.insertText(value);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Control+Enter");
}

test("the address works once, and a reload keeps the session", async () => {
  const other = await (await browser.newContext()).newPage();
  await other.goto(url);
  await other.getByText("already used").waitFor();
  await other.close();
  await page.reload();
  await page.getByText("dataset run").waitFor();
  assert.equal(new URL(page.url()).hash, "");
});

test("a dataset is run by keyboard alone, and its command copied", async () => {
  await page.locator("#search:focus").waitFor();
  await page.keyboard.type("dataset run");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("colleague\n");
  await sees("#result", "Choose an environment first");
  await page.keyboard.type("demo");
  await page.keyboard.press("/");
  await page.keyboard.press("Enter");
  await page.keyboard.type("colleague\n");
  await sees("td", "Ana Conceição Souza");
  await sees("#where", "not a real server");
  await sees("#command", "colleague --env demo");
  await page.locator("#copy").press("Enter");
  await sees("#copy", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "fluig dataset run colleague --env demo");
  await shot("dataset");
  await page.getByRole("button", { name: "JSON", exact: true }).press("Enter");
  await sees("pre", '"login": "demo"');
});

test("a request shows why beside its diagram", async () => {
  await pick("request list");
  await page.locator("#search").fill("request");
  await page.getByRole("button", { name: "104", exact: true }).click();
  await sees(".verdict", "is inactive");
  const [verdict, diagram] = [await page.locator(".verdict").boundingBox(), await page.locator(".request img").boundingBox()];
  assert.ok(diagram.x >= verdict.x + verdict.width && diagram.height > 100);
  await shot("request");
  await page.emulateMedia({ colorScheme: "dark" });
  await shot("request-dark");
  await page.emulateMedia({ colorScheme: "light" });
});

test("server text and SVG run no script", async () => {
  const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`;
  fluig("dataset", "save", "ds_markup", "--env", "demo", "--code", `function createDataset() {
    var d = DatasetBuilder.newDataset(); d.addColumn("${markup}"); d.addRow(["${markup}"]); return d; }`);
  await pick("dataset run", "ds_markup");
  await sees("td", markup);
  await pick("dataset run", markup);
  await sees(".error", "NOT_FOUND");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="alert(3)"><script>alert(4)</script></svg>`;
  fluig("call", "fluig_process_diagram_set", "--env", "demo", "--yes", "--input", JSON.stringify({ processId: "compras", processVersion: 2, svg }));
  await pick("fluig_process_diagram_get", "compras");
  await page.locator("#result img").waitFor();
  assert.match(decodeURIComponent(await page.locator("#result img").getAttribute("src")), /alert\(3\)/);
});

test("a production write needs its dry run and the environment's name", async () => {
  const code = "function createDataset() {\n\treturn DatasetFactory.getDataset('group', null, null, null);\n}\n";
  const saved = () => fluig("dataset", "get", "ds_produtos", "--env", "prod") === code;
  await page.locator("#env").selectOption("prod");
  await sees("#where", "PRODUCTION");
  await pick("dataset save", "ds_produtos", code);
  await sees("#plan", "Would update dataset ds_produtos");
  await shot("production");
  await page.keyboard.type("teste\n");
  await page.keyboard.press("Escape");
  await sees("#result", "Nothing was changed");
  assert.ok(!saved());
  await page.locator("#run").press("Enter");
  await page.locator("#typed:focus").waitFor();
  await page.keyboard.type("prod\n");
  await sees("#result", "Done on prod");
  assert.ok(saved());
});

test("every operation has a form, and nothing went wrong on the way", async () => {
  await page.locator("#search").fill("");
  const opened = await page.evaluate(() => [...document.querySelectorAll("#operations button")].filter((entry) => {
    entry.click();
    for (const add of document.querySelectorAll(".add")) add.click();
    return entry.textContent.startsWith(document.querySelector("#title").textContent);
  }).length);
  assert.ok(opened > 120, `${opened} forms`);
  assert.deepEqual(mishaps, []);
});
