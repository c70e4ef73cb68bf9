// The official TypeScript client, and the conformance suite, which needs Node 22.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { command, env, home, listen } from "./start.js";

const token = "0123456789abcdef0123456789abcdef";
const serve = ["mcp", "serve", "--demo", "--ask-human"];
const url = new URL(await listen([...serve, "--http", "0"], { ...env, MCP_AUTH_TOKEN: token }));

const transports = {
  stdio: () => new StdioClientTransport({ command, args: serve, env, stderr: "ignore" }),
  http: (bearer = token) => new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${bearer}` } } }),
};

for (const [name, transport] of Object.entries(transports)) {
  test(`lists and calls over ${name}`, async (t) => {
    const client = new Client({ name: "check", version: "1" }, { capabilities: { elicitation: {} } });
    let question = "";
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      question = params.message;
      return { action: "accept", content: { confirm: true } };
    });
    await client.connect(transport());
    t.after(() => client.close());

    const { tools, nextCursor } = await client.listTools();
    assert.ok(tools.length >= 103 && tools.length < 120 && !nextCursor, `${tools.length} tools`);
    const rows = await client.callTool({ name: "fluig_dataset_run", arguments: { env: "demo", name: "colleague" } });
    assert.ok(rows.structuredContent.values.some((row) => row.login === "demo"));
    assert.deepEqual(JSON.parse(rows.content[0].text), rows.structuredContent);
    const missing = await client.callTool({ name: "fluig_dataset_run", arguments: { env: "demo", name: "none" } });
    assert.deepEqual([missing.isError, missing.structuredContent.code], [true, "NOT_FOUND"]);
    const { contents } = await client.readResource({ uri: "fluig://demo/datasets/ds_produtos" });
    assert.match(contents[0].text, /createDataset/);
    const prompt = await client.getPrompt({ name: "diagnose_request", arguments: { env: "demo", request: "104" } });
    assert.match(prompt.messages[0].content.text, /fluig_request_why/);

    // This client's protocol can be asked only within a session, which stateless HTTP lacks.
    const code = "function createDataset() { return DatasetBuilder.newDataset(); }";
    const saved = await client.callTool({ name: "fluig_dataset_save", arguments: { env: "prod", datasetId: `ds_${name}`, code, confirm: true } });
    assert.equal(saved.structuredContent.code, name === "http" ? "HUMAN_APPROVAL_REQUIRED" : undefined);
    assert.equal(question.includes(code), name === "stdio");
  });
}

test("a wrong token is refused", async () => {
  await assert.rejects(new Client({ name: "check", version: "1" }).connect(transports.http("wrong")), { code: 401 });
});

// The other scenarios call the tools and resources of the suite's own sample server,
// or need what this server does not declare: logging, completion and subscriptions.
const scenarios = ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];

test("conformance", { concurrency: 2 }, async (t) => {
  // The suite cannot send a token, so a proxy adds one, and passes Host and Origin on.
  const proxy = http.createServer((request, response) => {
    const headers = { ...request.headers, authorization: `Bearer ${token}` };
    request.pipe(http.request(url, { method: request.method, headers }, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
  await Promise.all(scenarios.map((scenario) => t.test(scenario, async () => {
    const args = [suite, "server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: home });
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  })));
});
