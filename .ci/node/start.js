// Starts the binary that FLUIG names, with a temporary home.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

export const command = process.env.FLUIG;
export const home = mkdtempSync(join(tmpdir(), "fluig-"));
after(() => rmSync(home, { recursive: true }));

// Returns the address that a serving command prints.
export async function listen(args, env) {
  const child = spawn(command, args, { env, cwd: home, stdio: ["ignore", "pipe", "ignore"] });
  after(() => child.kill());
  const [url] = await once(createInterface(child.stdout), "line");
  return url;
}

// The environment prod is a second stand-in.
export const env = { HOME: home, FLUIG_USER_PROD: "demo", FLUIG_PASS_PROD: "demo" };
env.FLUIG_HOST_PROD = await listen(["demo", "serve"], env);
