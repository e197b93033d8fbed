// Workers, exits, garbage collection and wrong arguments.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import * as gjc from "libgjc";
import {
  descriptorCount,
  enterScratch,
  eventually,
  isBun,
  isLinux,
  script,
  testIf,
  threadCount,
  write,
} from "./support.mjs";

enterScratch();
const collectGarbage = () => (isBun ? globalThis.Bun.gc(true) : globalThis.gc());

async function startWorker(code) {
  const worker = new Worker(script("worker.mjs", `import { parentPort } from "node:worker_threads";\n${code}`));
  await once(worker, "message");
  return worker;
}

test("a terminated Worker's lock is left stale, its other work is undone, and nothing leaks", async () => {
  const [busy, store, box] = [await gjc.acquire("busy.lock"), new gjc.Store("store"), new gjc.Mailbox("mail", "box")];
  const round = async () => {
    await box.send("work");
    const worker = await startWorker(`
      await gjc.acquire("worker.lock");
      await gjc.acquire("kernel.lock", { mode: "kernel" });
      const box = new gjc.Mailbox("mail", "box");
      globalThis.kept = [await new gjc.Store("store").begin("s", ["k"]), await box.receive()];
      kept[0].put("k", "never");
      for (const wait of [gjc.acquire("busy.lock"), box.receive(), new gjc.Watch().next()]) wait.then(() => process.abort());
      setTimeout(() => parentPort.postMessage("ready"), 20);`);
    await worker.terminate();
    const timeout = 30000;
    assert.ok(await gjc.withLock("worker.lock", (recovered) => recovered, { timeout }));
    assert.ok(await gjc.withLock("kernel.lock", (recovered) => recovered, { timeout, mode: "kernel" }));
    assert.notEqual((await store.update("s", "k", (value = 0) => value, { timeout })).value, "never");
    const message = await box.receive({ timeout });
    assert.equal(message.deliveries, 2);
    await message.acknowledge();
  };
  for (let i = 0; i < 2; i++) await round();
  const [descriptors, threads] = [descriptorCount(), threadCount()];
  for (let i = 0; i < 10; i++) await round();
  // Our own thread may keep a few more idle threads and handles. A leak would add at least one in each round.
  await eventually(() => descriptorCount() < descriptors + 8 && threadCount() < threads + 8, "nothing leaks");
  busy.release();
  await Promise.all([store.close(), box.close()]);
});

test("a Worker may be terminated at any moment", async () => {
  for (let round = 0; round < 12; round++) {
    const worker = await startWorker(`
      const store = new gjc.Store("store");
      parentPort.postMessage("ready");
      await Promise.all(Array.from({ length: 12 }, async (_, i) => {
        for (;;) await (i % 2 ? gjc.withLock("any.lock", () => store.get("s", "k")) : store.get("s", "missing"));
      }));`);
    await sleep(round * 2);
    await worker.terminate();
    (await gjc.acquire("any.lock", { timeout: 30000 })).release();
  }
});

for (const [how, ending] of [
  ["runs out of work", ""],
  ["exits during a wait", `gjc.acquire("exit.lock"); setTimeout(() => process.exit(0), 20);`],
]) {
  test(`a program that ${how} ends, and leaves its lock stale`, async () => {
    const path = script(
      "exit.mjs",
      `await gjc.acquire("exit.lock"); await new gjc.Store("s").get("s", "k"); ${ending}`,
    );
    assert.equal(spawnSync(process.execPath, [path], { stdio: "inherit" }).status, 0);
    assert.ok(await gjc.withLock("exit.lock", (recovered) => recovered, { timeout: 0 }));
  });
}

test("forgotten objects are freed, but not a held lock or an object whose call waits", async () => {
  write("file", "");
  const held = await gjc.acquire("waited.lock");
  await gjc.acquire("forgotten.lock");
  const receiving = new gjc.Mailbox("mail", "forgotten").receive();
  const descriptors = descriptorCount();
  for (let i = 0; i < 100; i++) await gjc.FileIdentity.of("file");
  await eventually(() => (collectGarbage(), descriptorCount() < descriptors + 50), "identities are collected");
  await assert.rejects(gjc.acquire("forgotten.lock", { timeout: 0 }), { status: "timeout" });
  await new gjc.Mailbox("mail", "forgotten").send("late");
  await (await receiving).acknowledge();
  held.release();
});

for (const [what, call] of [
  ["updates", `store.update("s", "k" + i, () => i)`],
  ["updates with a timeout", `store.update("s", "k" + i, () => i, { timeout: 600000 })`],
  ["erasures of scopes", `store.eraseScope("empty" + i)`],
  ["scans", `gjc.Catalog.scan({ roots: ["none"] }).then((catalog) => catalog.close())`],
]) {
  testIf(isLinux, `more ${what} at once than the process has descriptors`, () => {
    // In memory, since a call that a disk holds up for long is taken for a waiting one, and others start beside it.
    const directory = mkdtempSync("/dev/shm/gjc-");
    const code = `const store = new gjc.Store("${directory}"); await Promise.all(Array.from({ length: 600 }, (_, i) => ${call}));`;
    const limited = ["-c", 'ulimit -n 512 && exec "$@"', "sh", process.execPath, script("many.mjs", code)];
    const { status } = spawnSync("sh", limited, { stdio: "inherit" });
    rmSync(directory, { recursive: true });
    assert.equal(status, 0);
  });
}

test("a wrong argument to any function or method is an error, before and after a close", async () => {
  for (const directory of ["agent", "skills", "batch"]) mkdirSync(directory);
  const store = new gjc.Store("store");
  const objects = [
    store.rules("s", "rules"),
    await store.begin("s", ["held"]),
    store,
    new gjc.Claims("claims"),
    new gjc.Receipt("ledger", "name"),
    await new gjc.Receipt("ledger", "other").begin(),
    new gjc.Registry({ project: "agent", agentDirectory: "agent" }),
    await gjc.FileIdentity.of("file"),
    await gjc.Root.open("."),
    await gjc.Tree.snapshot("skills"),
    await gjc.Batch.begin("batch"),
    await gjc.Catalog.scan({ roots: ["skills"] }),
    await gjc.Sessions.read({ agentDirectory: "agent" }),
    new gjc.Mailbox("mail", "wrong"),
    new gjc.Watch(),
    new gjc.Lock("wrong.lock"),
  ];
  // No value here is a path, a pid or an object of options, so no call can reach anything.
  const wrong = [null, true, 1n, -0.5, Symbol(), () => {}, [null]];
  const methodsOf = (object, names) =>
    names.filter(
      (name) => name !== "constructor" && typeof Object.getOwnPropertyDescriptor(object, name).value === "function",
    );
  const calls = [[gjc, Object.keys(gjc).filter((name) => /^[a-z]/.test(name) && typeof gjc[name] === "function")]];
  for (const each of Object.values(gjc))
    if (typeof each === "function" && each !== gjc.GjcError)
      calls.push([each, methodsOf(each, Object.getOwnPropertyNames(each))]);
  for (const object of objects) {
    const prototype = Object.getPrototypeOf(object);
    calls.push([object, methodsOf(prototype, Object.getOwnPropertyNames(prototype))]);
  }
  let refusals = 0;
  for (const isClosed of [false, true]) {
    if (isClosed) await Promise.all(objects.map((object) => object.close?.()));
    for (const [receiver, names] of calls) {
      for (const name of names) {
        for (const value of wrong) {
          try {
            const result = await receiver[name](value, value, value, value);
            if (typeof result?.next === "function") await result.next();
          } catch (error) {
            assert.ok(
              [TypeError, RangeError, gjc.GjcError].some((kind) => error instanceof kind),
              `${name}: ${error}`,
            );
            refusals++;
          }
        }
      }
    }
  }
  assert.ok(refusals > 1500, String(refusals));
});
