import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const project = dirname(fileURLToPath(import.meta.url));
export const isBun = "bun" in process.versions;
export const isLinux = process.platform === "linux";
export const isWindows = process.platform === "win32";
// The short run under Wine has fewer waiters.
export const THOUSAND = Number(process.env.GJC_THOUSAND ?? 1000);
export const SLEEP = isWindows ? [process.execPath, "-e", "setTimeout(() => {}, 600000)"] : ["sleep", "600"];

/** Gives the condition, and says what is skipped if it is false. */
export function can(condition, what) {
  if (!condition) console.log(`SKIPPED ${what} on ${process.platform}`);
  return condition;
}

export function testIf(condition, name, body) {
  if (can(condition, `"${name}"`)) test(name, body);
}

/** Makes a new directory the working directory. */
export function enterScratch() {
  process.chdir(mkdtempSync(`${project}/scratch-`));
  return process.cwd();
}

export function write(path, content) {
  mkdirSync(dirname(resolve(path)), { recursive: true });
  writeFileSync(path, content);
}

/** Writes a module that has the package as `gjc`, and gives its path. */
export function script(name, code) {
  write(name, `import * as gjc from "libgjc";\n${code}`);
  return resolve(name);
}

/** Runs code in another process, and gives that process once the code has run. It then stays until it is killed. */
export async function inAnotherProcess(code) {
  const path = script("other.mjs", `${code}; console.log("ready"); process.stdin.resume();`);
  const child = spawn(process.execPath, [path], { stdio: ["pipe", "pipe", "inherit"] });
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  assert.equal(String(line), "ready\n");
  return child;
}

export async function kill(child) {
  child.kill("SIGKILL");
  await once(child, "exit");
}

export async function eventually(condition, what) {
  for (const deadline = Date.now() + 30000; !(await condition()); await sleep(5))
    assert.ok(Date.now() < deadline, `never happened: ${what}`);
}

/** Checks that a promise is still pending after a while. */
export async function staysPending(promise) {
  assert.equal(await Promise.race([promise, sleep(50, "pending")]), "pending");
}

const count = (what, folder) => (can(isLinux, `counting ${what}`) ? readdirSync(`/proc/self/${folder}`).length : 0);
export const descriptorCount = () => count("descriptors", "fd");
export const threadCount = () => count("threads", "task");

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
