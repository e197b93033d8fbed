// Times the installed package. binding/binding.c starts it, times the same operations in C, and prints the rows.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readSync, writeFileSync, writeSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import lockfile from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

const VALUE = { state: "running", attempt: 3 };
const TEXT = JSON.stringify(VALUE);
const ROUNDS = 21;
const ROUND_NS = 10e6;
const WARM_UP_NS = 150e6;

// How much longer than C each call of an operation may take.
const SYNC_NS = 3000;
const ASYNC_NS = 50000;

cpSync(process.env.GJC_NPM_PACKAGE, "node_modules/libgjc", { recursive: true });
const gjc = createRequire(resolve("main.js"))("libgjc");

// A timer gives the nanoseconds of one call, from so many calls.
const inNode = (operation) => async (count) => {
  const start = process.hrtime.bigint();
  for (let i = 0; i < count; i++) {
    const result = operation();
    if (result instanceof Promise) await result;
  }
  return Number(process.hrtime.bigint() - start) / count;
};

const request = (...words) => writeSync(1, `${words.join("\t")}\n`);

const inC = (name) => (count) => {
  const answer = Buffer.alloc(64);
  request("time", name, count);
  return Number(answer.toString("latin1", 0, readSync(0, answer)));
};

/** They take turns, so that a drift of the machine touches all alike. */
async function medians(...timers) {
  let slowest = 0;
  for (const timer of timers) {
    let time = await timer(1);
    for (let count = 2; time * count < WARM_UP_NS; count *= 2) time = await timer(count);
    slowest = Math.max(slowest, time);
  }
  const count = Math.ceil(ROUND_NS / slowest);
  const times = timers.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, timer] of timers.entries()) times[index].push(await timer(count));
  return times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
}

const row = (what, ours, peer, theirs, most) => request("row", what, ours, peer, theirs, most);
const rowBesideC = (what, ours, theirs, spare) => row(what, ours, "C", theirs, Math.max(1.3, 1 + spare / theirs));

async function timeLocks() {
  writeFileSync("peer", "");
  const lock = new gjc.Lock("reused.lock");
  const [ours, reused, peer, c, newInC] = await medians(
    inNode(async () => (await gjc.acquire("file.lock")).release()),
    inNode(async () => (await lock.acquire()).release()),
    inNode(async () => (await lockfile.lock("peer"))()),
    inC("lock_file"),
    inC("lock_new"),
  );
  row("lock: acquire + release, a reused `Lock`", reused, "proper-lockfile", peer, 1 / 7);
  rowBesideC("the same", reused, c, 2 * SYNC_NS);
  row("lock: `acquire` + release", ours, "proper-lockfile", peer, 0);
  row("the same", ours, "C, with a new handle", newInC, 1.3);

  const visit = () => gjc.withLock("many.lock", () => {});
  const waiters = (length) =>
    inNode(async () => {
      const held = await gjc.acquire("many.lock");
      const all = Promise.all(Array.from({ length }, visit));
      held.release();
      await all;
    });
  const [many, few] = await medians(waiters(1000), waiters(100));
  row("lock: 1,000 waiters", many, "100 waiters", few, 15);
}

async function timeReplace() {
  // write-file-atomic syncs the file but not its directory, so a power cut could undo its rename.
  async function peerReplace() {
    await writeFileAtomic("peer", TEXT);
    const directory = await open(".");
    await directory.sync();
    await directory.close();
  }
  const [ours, peer, c] = await medians(
    inNode(() => gjc.replaceFile("file", TEXT)),
    inNode(peerReplace),
    inC("replace"),
  );
  row("durable replace (this target or the next)", ours, "write-file-atomic and a sync of the directory", peer, 0.5);
  row("durable replace", ours, "C", c, 1.15);
}

async function timeCalls() {
  const [store, claims, mailbox] = [new gjc.Store("store"), new gjc.Claims("claims"), new gjc.Mailbox("mail", "node")];
  const root = await gjc.Root.open(".");
  const { identity } = gjc.observe(process.ppid);
  const catalog = await gjc.Catalog.scan({ disabled: true, bundled: [{ name: "tea", description: "Makes tea." }] });

  async function transact() {
    const transaction = await store.begin("scope", ["key"]);
    transaction.put("key", VALUE);
    await transaction.commit();
  }

  async function mail() {
    await mailbox.send(TEXT);
    await (await mailbox.receive()).acknowledge();
  }

  const parent = process.ppid;
  for (const [what, name, operation, spare] of [
    ["store: put", "put", () => store.put("scope", "key", VALUE), ASYNC_NS],
    ["store: get and parse", "get", () => store.get("scope", "key"), ASYNC_NS],
    ["store: begin + put + commit", "transact", transact, 2 * ASYNC_NS + SYNC_NS],
    ["claim: take + release", "claim", async () => claims.release(await claims.take("name")), 2 * ASYNC_NS],
    ["mailbox: send + receive + acknowledge", "mail", mail, 3 * ASYNC_NS],
    ["read beneath a root", "read_file", () => root.read("file", { limit: 1000 }), ASYNC_NS],
    ["identify a file + close", "identify", async () => (await gjc.FileIdentity.of("file")).close(), 2 * ASYNC_NS],
    ["observe a process", "observe", () => gjc.observe(parent), SYNC_NS],
    ["check an identity", "check", () => gjc.checkProcess(identity), ASYNC_NS],
    ["find a skill", "find", () => catalog.find("tea"), SYNC_NS],
  ])
    rowBesideC(what, ...(await medians(inNode(operation), inC(name))), spare);

  const [ours, plain] = await medians(
    inNode(() => root.read("file", { limit: 1000 })),
    inNode(() => readFile("file")),
  );
  row("read beneath a root", ours, "Node's `readFile`", plain, 1);
}

async function timeImport() {
  function program(name, code) {
    writeFileSync(name, code);
    return inNode(() => execFileSync(process.execPath, [name], { stdio: "ignore" }));
  }
  for (const [extension, code] of [
    ["mjs", 'import "libgjc"'],
    ["cjs", 'require("libgjc")'],
  ]) {
    const [ours, empty] = await medians(program(`ours.${extension}`, code), program(`empty.${extension}`, ""));
    row(`\`${code}\``, ours, "an empty program", empty, 1 + 10e6 / empty);
  }
}

async function timeSkills(directory) {
  cpSync(directory, "project/.pi/skills", { recursive: true });
  for (const name of ["project/.git", "home"]) mkdirSync(name);
  let found = 0;
  const scan = (objectsOf) =>
    inNode(async () => {
      const catalog = await gjc.Catalog.scan({ layouts: ["pi"], cwd: "project", home: "home" });
      found = objectsOf(catalog).length;
      await catalog.close();
    });
  const [summaries, whole] = await medians(
    scan((catalog) => [...catalog.pages({ limit: 50 })].flatMap((page) => page.candidates)),
    scan((catalog) => catalog.skills()),
  );
  const output = execFileSync(process.execPath, [`${process.env.GJC_SOURCE}/tests/benchmarks/skills/pi.mjs`], {
    cwd: "project",
    env: { ...process.env, HOME: resolve("home") },
  });
  const [theirs, count] = String(output).split(" ").map(Number);
  const peer = `pi's loader, warmed up, ${count} skills`;
  row(`scan ${found} skills into objects: name, description and path, as pi gives`, summaries, peer, theirs, 0.1);
  row("the same with each one's whole frontmatter", whole, peer, theirs, 0.1);
}

await timeLocks();
await timeReplace();
await timeCalls();
await timeImport();
if (process.env.GJC_SKILLS) await timeSkills(process.env.GJC_SKILLS);
else console.error("Skills are not timed: GJC_SKILLS must name a directory of them.");
