// The ways in which a console can mislead or lose work.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";

import { fluig, isOnScreen, json, openConsole } from "./browser.js";
import { env, home } from "./start.js";

// The environment slow is prod behind a proxy, which holds the requests that match until they are released.
const gate = { pattern: undefined, held: [] };
const proxy = http.createServer((request, response) => {
  const pass = () => request.pipe(http.request(env.FLUIG_HOST_PROD + request.url, { method: request.method, headers: request.headers }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  }).on("error", () => response.destroy()));
  if (!gate.pattern?.test(request.url)) return pass();
  gate.held.push(pass);
  return proxy.emit("held", response);
}).listen(0, "127.0.0.1");
await once(proxy, "listening");
after(() => proxy.close().closeAllConnections());
Object.assign(env, { FLUIG_HOST_SLOW: `http://127.0.0.1:${proxy.address().port}`, FLUIG_USER_SLOW: "demo", FLUIG_PASS_SLOW: "demo", FLUIG_PRODUCTION_SLOW: "0" });

async function holding(pattern, start) {
  Object.assign(gate, { pattern, held: [] });
  const [[response]] = await Promise.all([once(proxy, "held"), start()]);
  gate.pattern = undefined;
  return { dropped: once(response, "close"), release: () => gate.held.forEach((pass) => pass()) };
}

const { page, go, sees, press, follow, box, settled, download, shot } = await openConsole("--env", "prod");
const prod = (...args) => json(...args, "--env", "prod");
const texts = (selector) => page.locator(selector).allTextContents();

async function applyOnProd() {
  await page.locator("dialog input").fill("prod");
  await press("Apply");
}

test("Apply is bound to the dry run that was shown", async () => {
  await go("fluig request move 108 --field aprovado=nao --env prod");
  await press("Review…");
  await sees("dialog", "Aprovar compra");
  assert.ok(await page.getByRole("button", { name: "Apply" }).isDisabled());
  await prod("request", "move", "108", "--field", "aprovado=sim", "--yes");
  const before = await prod("request", "get", "108");
  await applyOnProd();
  await sees(".error", "CONFLICT");
  assert.deepEqual(await prod("request", "get", "108"), before);
});

test("results are whole, and come in pages", async () => {
  const script = (rows) => `function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("n");
    for (var i = 1; i <= ${rows}; i++) d.addRow(["row " + i + " of a dataset with some text in it"]); return d; }`;
  for (const rows of [1, 2, 3, 30000]) await prod("dataset", "save", "ds_big", "--code", script(rows), "--yes");
  await go("fluig dataset run ds_big --env prod");
  await press("Run");
  await sees(".count", "Rows 1 to 100 of 30,000");
  await press("Next");
  await sees("td", "row 101 of");
  await page.getByRole("searchbox", { name: "Find in these rows" }).fill("row 30000");
  await sees(".count", "1 row (found among 30,000)");
  assert.equal((await download(() => press("CSV"))).content.toString().trim().split("\n").length, 30001);

  const states = (await prod("process", "states", "compras")).items.length;
  for (const [line, rows] of [["dataset history ds_big", 4], ["process states compras", states], ["task summary compras", states]]) {
    await go(`fluig ${line} --env prod`);
    await press("Run");
    await sees(".count", `${rows} rows`);
  }
  await go("fluig request list --request 109 --env prod");
  await press("Run");
  await sees("tr", /Aprovar compra.*Compras/);
});

test("a form has the boxes that its write needs, and the dry run finds what is missing", async () => {
  for (const verb of ["run", "delete"]) {
    await go(`fluig job ${verb} job-1 --env slow`);
    await press("Review…");
    await press("Apply");
    await sees(".done", "Done on slow");
  }
  await go("fluig request move 110 --env prod");
  await press("Review…");
  await sees("[data-name=choosedState] .problem", "can go to: 3 (Aprovado), 4 (Recusado)");
  assert.equal(await page.locator("dialog").count(), 0);
});

test("files go to the browser and come from it", async () => {
  writeFileSync(join(home, "mine.txt"), "mine");
  const files = readdirSync(home);
  await go("fluig request download 108 2 --out mine.txt --env prod");
  const saved = await download(() => press("Run"));
  assert.deepEqual([saved.name, readFileSync(join(home, "mine.txt"), "utf8"), readdirSync(home)], ["mine.txt", "mine", files]);
  await fluig("request", "download", "108", "2", "--out", "quote.txt", "--env", "prod");
  assert.deepEqual(saved.content, readFileSync(join(home, "quote.txt")));

  const upload = { name: "ação.bin", content: Buffer.from([0, 255, 13, 10, 128]) };
  await go("prod/documents");
  await follow("RH");
  await sees(".trail", "RH");
  await follow("Upload a file…");
  await page.locator("input[type=file]").setInputFiles({ name: upload.name, mimeType: "application/octet-stream", buffer: upload.content });
  await press("Review…");
  await applyOnProd();
  await sees(".done", "Done on prod");
  await page.goBack();
  assert.deepEqual(await download(() => page.locator("tr", { hasText: upload.name }).getByRole("button", { name: "Download" }).click()), upload);
});

test("a server that hangs can be stopped, and a late answer stays with its own form", async () => {
  await go("fluig group list --env slow");
  const hung = await holding(/groups/, () => press("Run"));
  await press("Stop");
  await sees(".error", "Stopped");
  await hung.dropped;

  const view = await holding(/processes/, () => follow("Processes"));
  await press("Stop");
  await view.dropped;
  await press("Try again");
  await sees("td", "compras");

  await go("fluig group list --env slow");
  const late = await holding(/groups/, () => press("Run"));
  await go("fluig role list --env slow");
  late.release();
  await late.dropped;
  assert.deepEqual(await texts(".outcome"), [""]);
  await page.goBack();
  await sees("td", "Juridico");
});

test("a write that is stopped, left or reloaded is sent once, and its outcome is told", async () => {
  const count = async () => (await prod("request", "list")).items.length;
  const before = await count();
  const apply = async (value) => {
    await go(`fluig request start compras --field valor=${value} --env slow`);
    await press("Review…");
    return holding(/\/start/, () => press("Apply"));
  };
  const reloaded = await apply("1,00");
  await page.reload();
  await sees(".working", "Working");
  reloaded.release();
  await sees(".done", "Done on slow");
  await page.reload();
  await sees(".outcome", "Nothing was run again");

  const left = await apply("2,00");
  await follow("Datasets");
  left.release();
  await sees("#announcements", "request start on slow is done");
  await follow("See the result");
  await sees(".outcome .done", "Open request");

  await apply("3,00");
  await press("Stop");
  await sees(".error", "OUTCOME_UNKNOWN");
  assert.equal(await count(), before + 2);
});

test("reload and Back keep the environment, the form, the result and an unsaved script", async () => {
  await go("demo/operation/user%20get");
  await box("Login").fill("ana.souza");
  await press("Run");
  await sees("dd", "ana.souza@ipe.example");
  for (const leaveAndReturn of [() => page.reload(), () => follow("Processes").then(() => page.goBack()), () => go("demo/operation/ping").then(() => go("demo/operation/user%20get"))]) {
    await leaveAndReturn();
    await sees("dd", "ana.souza@ipe.example");
    assert.deepEqual([await box("Login").inputValue(), await page.locator("#env").inputValue()], ["ana.souza", "demo"]);
  }
  await go("prod/dataset/ds_produtos?tab=script");
  await box("Code").fill("// my draft");
  await page.locator("#env").selectOption("demo");
  await sees(".command", "dataset get ds_produtos --env demo");
  assert.match(await box("Code").inputValue(), /^\/\/ Catálogo/);
  await prod("dataset", "save", "ds_produtos", "--code", "function createDataset() {}", "--yes");
  await page.goBack();
  await page.reload();
  await sees(".warning", "has changed since you started it");
  assert.equal(await box("Code").inputValue(), "// my draft");
  await press("Discard my changes");
  await sees(".command", "function createDataset() {}");
});

test("an error names, marks and focuses its box, and what appears is on screen", async () => {
  await page.setViewportSize({ width: 900, height: 420 });
  for (const [line, caption, message] of [["request cancel 109", "Reason", "Reason is required."], ["request take", "Request", "Request is required."],
    ["request move 109 --thread x", "Thread", "“Thread” must be a number"]]) {
    await go(`fluig ${line} --env prod`);
    await press("Review…");
    await sees(".problem", message);
    assert.ok(await box(caption).evaluate((input) => input.ariaInvalid === "true" && input === document.activeElement), line);
    assert.ok(await isOnScreen(page.locator(".problem", { hasText: message })), line);
  }
  for (const [line, answer] of [["dataset run colleague", ".outcome td"], ["dataset run nothing", ".outcome .error"]]) {
    await go(`fluig ${line} --env prod`);
    await page.keyboard.press("Control+Enter");
    assert.ok(await isOnScreen(page.locator(answer).first()), line);
  }
  await page.setViewportSize({ width: 1360, height: 860 });
});

test("the search finds what people ask for", async () => {
  for (const [typed, first] of [["open requests", "Requests"], ["documents", "Documents"], ["105", "Request 105"], ["request list", "request list"], ["cancelar solicitação", "request cancel"]]) {
    await page.locator("#search").fill(typed);
    assert.equal((await texts("#entries a > span"))[0].replace(/writes$/, ""), first);
  }
  await page.locator("#search").fill("");
});

test("the review of a cancellation has no button called Cancel", async () => {
  await go("fluig request cancel 109 --reason Duplicada --env prod");
  await press("Review…");
  await sees("dialog", "Would cancel");
  assert.deepEqual(await texts("dialog .row button"), ["Apply", "Change nothing"]);
  await shot("review");
  await press("Change nothing");
  await sees(".outcome", "Nothing was changed");
  assert.equal((await prod("request", "get", "109")).status, "OPEN");
});

test("a card has a column for each field, and empty fields are shown", async () => {
  await go("fluig card list 22 --env prod");
  await press("Run");
  await sees("td", /^São Paulo$/);
  assert.deepEqual(await texts("th"), ["cardId", "cidade", "codigo", "nome"]);
  await go("fluig request card 109 --env prod");
  await press("Run");
  await sees("dl", "aprovado(empty)");
});

test("editing one line of a CRLF script changes one line", async () => {
  const script = "// first\r\nfunction createDataset() {\r\n\t// odd one\n\treturn null;\r\n}\r\n";
  await prod("dataset", "save", "ds_crlf", "--code", script, "--yes");
  await go("prod/dataset/ds_crlf?tab=script");
  await box("Code").press("Control+Home");
  await page.keyboard.type("// new\n");
  await press("Review…");
  await sees("dialog .added", "// new");
  assert.deepEqual(await texts("dialog :is(.added, .removed)"), ["--- server\n", "+++ new\n", "+// new\r\n"]);
  await applyOnProd();
  await sees(".done", "Done on prod");
  assert.equal(await fluig("dataset", "get", "ds_crlf", "--env", "prod"), `// new\r\n${script}`);
});

test("a filter can compare with the empty value", async () => {
  await go("prod/dataset/colleague");
  const where = page.locator("[data-name=filters]");
  await where.getByRole("button", { name: "Add" }).click();
  await page.keyboard.type("login");
  await where.getByRole("combobox").selectOption("ne");
  await press("Run");
  await sees("td", "ana.souza");
  await sees(".command", '"value":""');
});

test("on a narrow screen the menu is out of the way, and no view is wider than the screen", async () => {
  await page.setViewportSize({ width: 420, height: 800 });
  for (const view of ["triage", "requests", "request/108", "process/compras", "dataset/colleague", "documents/27", "writes", "operation/request%20move"]) {
    await go(`prod/${view}`);
    await settled();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 420, view);
    await shot(`narrow-${view.replace(/\W+/g, "-")}`);
  }
  assert.ok((await page.locator("main").boundingBox()).y < 80);
  await press("Menu");
  await shot("narrow-menu");
  await follow("Datasets");
  await sees("td", "ds_produtos");
  assert.ok(await page.locator("nav").isHidden());
});
