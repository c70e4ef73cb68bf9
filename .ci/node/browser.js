// Opens the console in Chromium. SCREENSHOTS names a folder to keep pictures in.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

import { command, env, home, listen } from "./start.js";

const options = () => ({ env: { ...env, PATH: process.env.PATH }, cwd: home, maxBuffer: 1 << 28 });

export const fluig = async (...args) => (await promisify(execFile)(command, args, options())).stdout;
export const json = async (...args) => JSON.parse(await fluig(...args, "--format", "json"));
export const shell = async (line) => (await promisify(execFile)("sh", ["-c", `fluig() { "${command}" "$@"; }; ${line}`], options())).stdout;

export async function openConsole(...flags) {
  const [url, browser] = await Promise.all([listen(["console", ...flags], env), chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium-headless-shell || command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu", "--disable-software-rasterizer"],
  })]);
  after(() => browser.close());
  const { origin } = new URL(url);
  const mishaps = [];
  afterEach(() => assert.deepEqual(mishaps.splice(0), []));

  async function newPage(settings) {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, locale: "en-US", permissions: ["clipboard-read", "clipboard-write"], ...settings });
    context.setDefaultTimeout(20_000);
    const page = await context.newPage();
    page.on("pageerror", (error) => mishaps.push(error.stack));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && mishaps.push(message.text()));
    page.on("dialog", (dialog) => mishaps.push(`a script ran: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => request.url().replace(/^blob:/, "").startsWith(origin) || mishaps.push(`fetched ${request.url()}`));
    return page;
  }

  const page = await newPage();
  await page.goto(url);
  await page.locator("main h1").waitFor();
  return { url, origin, newPage, ...driver(page) };
}

export function driver(page) {
  const settled = () => page.waitForFunction(() => document.querySelector("main h1, main .error") && (document.querySelector("dialog") || !document.querySelector("[aria-busy]")));
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  return {
    page, settled, press,
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    box: (name) => page.locator("main").getByRole("textbox", { name, exact: true }),
    sees: (selector, text) => page.locator(selector, { hasText: text }).first().waitFor(),

    async shot(name) {
      if (!process.env.SCREENSHOTS) return;
      await settled();
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    },

    // Goes to a view by its address, or to a form by typing its command in the search box.
    async go(where) {
      await page.evaluate((where) => new Promise((shown, failed) => {
        setTimeout(() => failed(new Error(`${where} did not open`)), 20_000);
        const main = document.querySelector("main");
        main.replaceChildren();
        const observer = new MutationObserver(() => main.querySelector("h1, .error") && shown(observer.disconnect()));
        observer.observe(main, { childList: true, subtree: true });
        if (where.startsWith("fluig ")) {
          const search = Object.assign(document.querySelector("#search"), { value: where });
          search.dispatchEvent(new Event("input"));
          search.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        } else if (location.hash === `#/${where}`) dispatchEvent(new Event("hashchange"));
        else location.hash = `#/${where}`;
      }), where);
    },

    async download(click) {
      const [file] = await Promise.all([page.waitForEvent("download"), click()]);
      return { name: file.suggestedFilename(), content: readFileSync(await file.path()) };
    },
  };
}

export async function isOnScreen(locator) {
  const [{ y, height }, screen] = [await locator.boundingBox(), locator.page().viewportSize()];
  return y >= 0 && y + Math.min(height, 40) <= screen.height;
}
