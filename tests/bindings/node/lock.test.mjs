import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { getEventListeners } from "node:events";
import { existsSync, readdirSync, unlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  acquire,
  acquireAll,
  GjcError,
  inspectLock,
  Lock,
  lockChanges,
  lockPath,
  pathBytes,
  Watch,
  withLock,
} from "libgjc";
import {
  can,
  descriptorCount,
  enterScratch,
  eventually,
  inAnotherProcess,
  isLinux,
  isWindows,
  kill,
  staysPending,
  testIf,
  THOUSAND,
  threadCount,
} from "./support.mjs";

enterScratch();

test("a waiter gets a killed holder's lock, and is told", async () => {
  const holder = await inAnotherProcess(`await gjc.acquire("killed.lock")`);
  const timedOut = await acquire("killed.lock", { timeout: 20 }).catch((error) => error);
  assert.ok(timedOut instanceof GjcError);
  assert.deepEqual([timedOut.status, timedOut.code, timedOut.details.pid], ["timeout", "install_conflict", holder.pid]);
  const waiting = acquire("killed.lock");
  await staysPending(waiting);
  await kill(holder);
  const held = await waiting;
  assert.deepEqual([held.recovered, held.previous.pid], [true, holder.pid]);
  held.release();
  assert.ok(!existsSync("killed.lock"));
});

test("a second release does nothing, even to the next holder", async () => {
  const first = await acquire("twice.lock");
  first.release();
  const second = await acquire("twice.lock");
  first.release();
  first.abandon();
  assert.throws(() => first.verify(), { status: "state" });
  second.verify();
  if (can(!isWindows, "removing a held lock")) {
    unlinkSync("twice.lock");
    assert.throws(second.release, { status: "lock_lost" });
  }
  second.release();
});

test("an exception leaves the lock stale", async () => {
  await assert.rejects(
    withLock("failed.lock", () => Promise.reject(new RangeError())),
    RangeError,
  );
  for (const expected of [true, false]) assert.equal(await withLock("failed.lock", (stale) => stale), expected);
});

test("the first waiter and those behind it each keep their own timeout and signal", async () => {
  const held = await acquire("queue.lock");
  const [first, second] = [new AbortController(), new AbortController()];
  const waits = [first, second].map(({ signal }) => acquire("queue.lock", { signal }));
  const last = acquire("queue.lock");
  for (const timeout of [0, 20])
    await assert.rejects(acquire("queue.lock", { timeout }), (error) => error.details.pid === process.pid);
  second.abort(new SyntaxError());
  await assert.rejects(waits[1], SyntaxError);
  first.abort();
  await assert.rejects(waits[0], { name: "AbortError" });
  held.release();
  (await last).release();
  await assert.rejects(acquire("queue.lock", { signal: first.signal }), { name: "AbortError" });
  assert.ok(!existsSync("queue.lock"));
});

test("a thousand waiters are served in order, with a few threads and descriptors", async () => {
  const held = await acquire("many.lock");
  const [threads, descriptors] = [threadCount(), descriptorCount()];
  const { signal } = new AbortController();
  const order = [];
  let inside = 0;
  const visit = async (index) => {
    assert.equal(++inside, 1);
    await nextTurn();
    order.push(index);
    inside--;
  };
  const all = Promise.all(
    Array.from({ length: THOUSAND }, (_, i) => withLock("many.lock", () => visit(i), { signal })),
  );
  await staysPending(all);
  assert.ok(threadCount() < threads + 20 && descriptorCount() < descriptors + 20);
  held.release();
  await all;
  assert.deepEqual(order, [...Array(THOUSAND).keys()]);
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("a Lock is used again, excludes itself, and leaves no file once it is closed", async () => {
  const lock = new Lock("again/a.lock");
  const first = await lock.acquire();
  await assert.rejects(lock.acquire({ timeout: 10 }), { status: "timeout" });
  first.abandon();
  for (const expected of [true, false, false]) assert.equal(await lock.run((stale) => stale), expected);
  const held = await lock.acquire();
  first.release();
  const waiting = lock.acquire();
  await staysPending(waiting);
  await Promise.all([assert.rejects(waiting, { status: "state" }), lock.close()]);
  await assert.rejects(lock.acquire(), { status: "state" });
  held.verify();
  held.release();
  await eventually(() => readdirSync("again").length === 0, "the files go");
});

test("a path is a string or exactly the bytes given", async () => {
  // Only Linux has names that are not Unicode.
  const longer = Buffer.from(isLinux ? "ab\xff.more" : "a\xc3\xa9.more", "latin1");
  const path = longer.subarray(0, 3);
  const held = await acquire(path);
  assert.deepEqual([existsSync(path), existsSync(longer)], [true, false]);
  const inspection = await inspectLock(path);
  assert.deepEqual(pathBytes(inspection.info.path).subarray(-3), path);
  await inspection.close();
  held.release();
  const wrong = [7, 7n, null, undefined, {}, ["a"], Symbol(), new Uint16Array(2), Buffer.from("a\0b"), "a\0", "\ud800"];
  for (const each of wrong) await assert.rejects(acquire(each), TypeError);
  (await acquire("\ufffd😀")).release();
});

test("a timeout has one meaning, and options are checked", async () => {
  for (const timeout of [-1, NaN, -Infinity]) await assert.rejects(acquire("a.lock", { timeout }), RangeError);
  for (const options of [5000, null, { timeout: "5" }, { timout: 5 }, { signal: {} }, { mode: "fast" }])
    await assert.rejects(acquire("a.lock", options), TypeError);
  await assert.rejects(withLock("a.lock", {}), TypeError);
  assert.ok(!existsSync("a.lock"));
  const held = await acquire("a.lock");
  const waits = [Infinity, 2 ** 40].map((timeout) => withLock("a.lock", () => 1, { timeout }));
  await staysPending(Promise.race(waits));
  held.release();
  await Promise.all(waits);
});

testIf(isLinux, "kernel mode excludes flock(1)", async () => {
  const isFree = () => spawnSync("flock", ["-n", "kernel.lock", "true"]).status === 0;
  assert.equal(await withLock("kernel.lock", isFree, { mode: "kernel" }), false);
  assert.ok(isFree());
});

test("readers and slots", async () => {
  const readers = await Promise.all([1, 2].map(() => acquire("kernel.lock", { mode: "shared" })));
  await assert.rejects(acquire("kernel.lock", { mode: "kernel", timeout: 0 }), { status: "timeout" });
  for (const reader of readers) reader.release();

  const slots = await Promise.all([1, 2].map(() => acquire("slots.lock", { slots: 2 })));
  const third = acquire("slots.lock", { slots: 2 });
  await staysPending(third);
  slots[0].release();
  for (const each of [await third, slots[1]]) each.release();
});

test("several locks are taken all or none", async () => {
  const paths = ["x", "y/../z"].map((key) => lockPath("keys", key));
  const held = await acquire(paths[1]);
  await assert.rejects(acquireAll(paths, { signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
  assert.ok(!existsSync(paths[0]));
  const waiting = acquireAll(paths);
  held.release();
  const all = await waiting;
  assert.ok(paths.every((path) => existsSync(path)));
  for (const each of all) each.release();
});

test("inspecting, breaking and watching", async () => {
  writeFileSync("empty.lock", "");
  const watch = new Watch();
  await watch.add("lock", lockChanges("empty.lock"));
  const inspection = await inspectLock("empty.lock");
  assert.equal(inspection.info.state, "unknown");
  await inspection.break();
  assert.ok(!existsSync("empty.lock"));
  assert.equal(await watch.next(), "lock");
  await Promise.all([watch.close(), inspection.close()]);
});
