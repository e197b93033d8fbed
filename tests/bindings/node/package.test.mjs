import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as gjc from "libgjc";
import { can, enterScratch, isBun, project, write } from "./support.mjs";

enterScratch();
const source = process.env.GJC_SOURCE;
const installed = `${project}/node_modules/libgjc`;
const read = (path) => readFileSync(path, "utf8");

function output(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

test("the README's example runs", () => {
  write("example.mjs", /```js\n(.*?)```/s.exec(read(`${installed}/README.md`))[1]);
  assert.match(output(process.execPath, "example.mjs"), /recovered: false.*dark: true.*build it/s);
});

test("the project's first example runs", () => {
  write("first.mjs", /```ts\n(.*?)```/s.exec(read(`${source}/README.md`))[1]);
  output(process.execPath, "first.mjs");
  assert.equal(read("state/a.json"), "{}\n");
});

test("the manual's examples run, one after another", () => {
  const examples = [...read(`${source}/docs/node.md`).matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  write("manual.mjs", examples.join(""));
  assert.match(output(process.execPath, "manual.mjs"), /runs: 2.*job.*terminated/s);
});

test("import and require give one copy, of the manifest's version, which is not for publishing", () => {
  const required = createRequire(import.meta.url)("libgjc");
  for (const name of Object.keys(required)) assert.equal(gjc[name], required[name], name);
  const manifest = JSON.parse(read(`${installed}/package.json`));
  assert.deepEqual([manifest.version, manifest.private], [gjc.version, true]);
});

test("a platform without a library gets one sentence", () => {
  cpSync(installed, "bare", { recursive: true, filter: (path) => !path.endsWith(".node") });
  const message = `This copy of libgjc has no library that loads on ${process.platform}-${process.arch}.`;
  assert.throws(() => createRequire(import.meta.url)(`${process.cwd()}/bare/dist/index.js`), { message });
});

/** Gives what Node or Bun can run for each TypeScript program in the project, or nothing if Node cannot. */
function compiled(...names) {
  if (isBun) return names.map((name) => `${project}/${name}.mts`);
  const tools = `${source}/bindings/node/tools/node_modules`;
  if (!Symbol.dispose || !existsSync(tools)) return console.log("SKIPPED `using`: it needs Node 18.18 and tsc");
  const types = ["--types", "node", "--typeRoots", `${tools}/@types`, "--skipDefaultLibCheck"];
  const options = ["--strict", "--exactOptionalPropertyTypes", "--module", "node16", "--lib", "es2022"];
  const files = names.map((name) => `${project}/${name}.mts`);
  const target = ["--target", "es2022", "--outDir", "."];
  output(process.execPath, `${tools}/typescript/bin/tsc`, ...options, ...types, ...target, ...files);
  return names.map((name) => `${name}.mjs`);
}

test("strict TypeScript programs compile and run, the manual's too, and `using` gives everything back", () => {
  const examples = [...read(`${source}/docs/node.md`).matchAll(/```ts\n(.*?)```/gs)].map((match) => match[1]);
  assert.equal(examples.length, 2);
  write(`${project}/using.mts`, examples[0]);
  write(`${project}/worktree.mts`, examples[1]);
  const [program, using, worktree] = compiled("typed", "using", "worktree") ?? [];
  if (!program) return;

  assert.match(output(process.execPath, using), /false.*key: .test., *\s+rev: \d/s);
  if (can(spawnSync("make", ["--version"]).status === 0, "the example that runs make")) {
    write("worktrees/fix/Makefile", "test:\n\t@echo tested\n");
    write("worktrees/fix/.claude/skills/tea/SKILL.md", "---\ndescription: Makes tea.\n---\n");
    assert.match(output(process.execPath, worktree), /tested.*code: 0.*^tea$/ms);
  }
  assert.deepEqual(JSON.parse(output(process.execPath, program)), [
    false,
    "held",
    1,
    false,
    "released",
    2,
    10,
    "conflict",
  ]);
});

if (isBun) {
  test("bun build --compile makes a program that needs no package", () => {
    cpSync(installed, "app/node_modules/libgjc", { recursive: true });
    cpSync("example.mjs", "app/main.mjs");
    output(process.execPath, "build", "--compile", "app/main.mjs", "--outfile", "compiled");
    rmSync("app", { recursive: true });
    assert.match(output("./compiled"), /build it/);
  });
}

test("each exported function is used, or listed with the reason why not", () => {
  const exported = read(`${source}/lib/libgjc.map`).match(/(?<=\bgjc_)\w+(?=;)/g);
  const code = ["src", "src/core"]
    .flatMap((folder) => readdirSync(`${source}/bindings/node/${folder}`).map((name) => `${folder}/${name}`))
    .filter((name) => name.endsWith(".ts"))
    .map((name) => read(`${source}/bindings/node/${name}`));
  const used = new Set(code.join("\n").match(/(?<=\bc\.)[a-z]\w+/g));
  const paragraphs = read(`${source}/tests/bindings/node/unused.txt`).trim().split("\n\n");
  for (const paragraph of paragraphs) assert.match(paragraph, /^# \S/);
  const listed = new Set(
    paragraphs
      .join("\n")
      .replace(/^#.*/gm, "")
      .match(/(?<=\bgjc_)\w+/g),
  );
  assert.ok(exported.length > 337);
  assert.deepEqual(
    exported.filter((name) => used.has(name) === listed.has(name)),
    [],
  );
  assert.deepEqual(
    [...listed].filter((name) => !exported.includes(name)),
    [],
  );
});
