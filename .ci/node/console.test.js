// A day's work in the console, by mouse and by keyboard.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { portuguese } from "../../internal/console/page/portuguese.js";
import { driver, fluig, json, openConsole } from "./browser.js";

const { url, origin, newPage, page, go, sees, press, follow, box, download, shot } = await openConsole("--env", "demo");
const card = (name) => page.getByRole("region", { name, exact: true });

async function inBothThemes(name) {
  if (!process.env.SCREENSHOTS) return;
  await shot(name);
  await page.emulateMedia({ colorScheme: "dark" });
  await shot(`${name}-dark`);
  await page.emulateMedia({ colorScheme: "light" });
}

test("the address works once, and this browser stays in", async () => {
  const stranger = await newPage();
  await stranger.goto(url);
  await stranger.getByText("already used").waitFor();
  await stranger.close();
  assert.equal(new URL(page.url()).hash, "#/demo/triage");
  const tab = await page.context().newPage();
  await tab.goto(`${origin}/#/demo/request/105`);
  await tab.getByText("Juridico").first().waitFor();
  await tab.close();
});

test("it opens on triage, whose advice frees a request", async () => {
  await sees(".command", "fluig triage --env demo");
  await sees("#where", "not a real server");
  await inBothThemes("triage");
  await page.locator("tr", { hasText: "Holder is inactive" }).getByRole("link", { name: "Transfer…" }).click();
  await box("To").fill("joao.araujo");
  await press("Review…");
  await press("Apply");
  await follow("Open request 104");
  await sees(".step", "João Araújo");
});

test("requests are filtered, and found by number whatever their status", async () => {
  await follow("Requests");
  await sees("tr", /109.*Aprovar compra/);
  await inBothThemes("requests");
  await page.getByLabel("Status").selectOption("CANCELED");
  await sees(".count", "1 row");
  await box("Number").fill("101, 108");
  await page.keyboard.press("Enter");
  await sees(".count", "2 rows");
  await sees(".command", "fluig request list --env demo --request 101 --request 108");
});

test("a request shows its verdict, diagram, form, files and comments, and moves on", async () => {
  await follow("108");
  await sees(".verdict", "waits in state 5");
  await card("Diagram").locator("img").waitFor();
  await sees("dl", /Centro de custo1\.01.*Aprovado\(empty\)/);
  await sees("tr", "2Frete1");
  assert.equal((await download(() => card("Attachments").getByRole("button", { name: "Download" }).first().click())).name, "orçamento.txt");
  await follow("Comment…");
  await box("Text").fill("Conferido com o fornecedor.");
  await press("Review…");
  await press("Apply");
  await follow("Open request 108");
  await sees(".comment", "Conferido com o fornecedor.");
  await inBothThemes("request");
  await follow("Move on…");
  await page.locator("#names option[value=aprovado]").waitFor({ state: "attached" });
  await page.getByRole("combobox", { name: "Name" }).fill("aprovado");
  await box("Value").fill("nao");
  await inBothThemes("move");
  await press("Review…");
  await press("Apply");
  await follow("Open request 108");
  await sees(".heading", "Finished");
  assert.equal(await page.locator("main a.button").count(), 0);
});

test("a process shows its statistics", async () => {
  await follow("Processes");
  await follow("compras");
  await sees(".tile", `${(await json("process", "stats", "compras", "--env", "demo")).requests}Requests`);
  await sees("td", "Aprovar compra");
  await page.locator("main img").waitFor();
  await inBothThemes("process");
});

test("a dataset is run, downloaded and edited, and the edit is undone", async () => {
  const source = () => fluig("dataset", "get", "ds_produtos", "--env", "demo");
  const original = await source();
  await follow("Datasets");
  await page.locator("tr", { hasText: "ds_produtos" }).getByRole("link", { name: "Run" }).click();
  await sees(".count", "of 750");
  await inBothThemes("dataset");
  assert.equal((await download(() => press("XLSX"))).content.subarray(0, 2).toString(), "PK");
  await follow("Script");
  assert.deepEqual(await download(() => press("JS")), { name: "ds_produtos.js", content: Buffer.from(original) });
  await box("Code").fill(original.replace("i <= 750", "i <= 5"));
  await inBothThemes("script");
  await press("Review…");
  await press("Apply");
  await sees(".done", "Done on demo");
  assert.notEqual(await source(), original);
  await follow("Recent writes");
  await inBothThemes("writes");
  await page.locator("tr", { hasText: "ds_produtos" }).getByRole("link", { name: "Undo" }).click();
  await press("Apply");
  await sees(".done", "Done on demo");
  assert.equal(await source(), original);
});

test("folders are browsed, and the log is read", async () => {
  await follow("Documents");
  await follow("Financeiro");
  await follow("Contratos");
  await sees("td", "contrato-001.txt");
  await inBothThemes("documents");
  await fluig("dataset", "save", "ds_noisy", "--env", "demo", "--code", 'function createDataset() { log.error("sem saldo"); return DatasetBuilder.newDataset(); }');
  await fluig("dataset", "run", "ds_noisy", "--env", "demo");
  await follow("Log");
  await sees(".entry", /ERROR.*sem saldo/);
  await inBothThemes("log");
});

test("the keyboard alone finds, runs, copies and reviews", async () => {
  await go("demo/processes");
  await page.keyboard.type("/group members");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator("[data-name=code] input:focus").waitFor();
  await page.keyboard.type("Compras\n");
  await sees("td", "Ana Conceição Souza");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await sees(".command", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "fluig group members Compras --env demo");

  await page.locator("#env").selectOption("prod");
  await sees("#where", "PRODUCTION");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("user deactivate\n");
  await page.locator("[data-name=login] input:focus").waitFor();
  const isActive = async () => (await json("user", "list", "--env", "prod")).items.some((user) => user.login === "cecilia.davila");
  await page.keyboard.type("cecilia.davila\n");
  await page.locator("dialog input:focus").waitFor();
  await page.keyboard.type("teste\n");
  await page.keyboard.press("Escape");
  await sees(".outcome", "Nothing was changed");
  assert.ok(await isActive());
  await box("Login").press("Control+Enter");
  await page.locator("dialog input:focus").waitFor();
  await page.keyboard.type("prod\n");
  await sees(".done", "Done on prod");
  assert.ok(!(await isActive()));
});

test("server text and SVG run no script", async () => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  await fluig("dataset", "save", "ds_markup", "--env", "demo", "--code", `function createDataset() {
    var d = DatasetBuilder.newDataset(); d.addColumn("${markup}"); d.addRow(["${markup}"]); return d; }`);
  await go("demo/dataset/ds_markup");
  await press("Run");
  await sees("td", markup);
  await go(`demo/dataset/${encodeURIComponent(markup)}`);
  await press("Run");
  await sees(".error", "NOT_FOUND");
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90" onload="alert(3)"><script>alert(4)</script></svg>';
  await fluig("call", "fluig_process_diagram_set", "--env", "demo", "--yes", "--input", JSON.stringify({ processId: "compras", processVersion: 2, svg }));
  await go("fluig process diagram compras --env demo");
  await press("Run");
  assert.match(decodeURIComponent(await page.locator("main img").getAttribute("src")), /alert\(3\)/);
});

test("a Brazilian browser gets every text of the page in Portuguese", async () => {
  const folder = join(import.meta.dirname, "../../internal/console/page");
  const code = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js")).map((name) => readFileSync(join(folder, name), "utf8")).join("");
  const texts = [...code.matchAll(/\bt\("([^"]*)"/g)].map(([, text]) => text);
  const slots = (text) => text?.match(/\{\d\}/g)?.sort().join() ?? (text && "");
  assert.ok(texts.length > 200);
  assert.deepEqual(texts.filter((text) => slots(portuguese[text]) !== slots(text)), []);

  const brazilian = driver(await newPage({ locale: "pt-BR", storageState: await page.context().storageState() }));
  await brazilian.page.goto(`${origin}/#/demo/request/109`);
  await brazilian.sees("h2", "Anexos");
  await brazilian.shot("portuguese");
  await brazilian.follow("Cancelar a solicitação…");
  await brazilian.press("Revisar…");
  await brazilian.sees(".problem", "Preencha o campo Motivo.");
});
