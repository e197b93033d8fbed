// Run by tests/bindings/run, which describes the working directory. With "count", it only adds to the counter.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import process from "node:process";
import { test } from "node:test";
import { acquire, discover, FileIdentity, GjcError, observe, withLock } from "../../examples/node/gjc.mjs";

async function count(path) {
  const held = await acquire(`${path}.lock`);
  await writeFile(path, String(Number(await readFile(path, "utf8")) + 1));
  held.release();
}

if (process.argv[2] === "count") {
  for (let i = 0; i < 200; i++) await count("counter");
} else {
  test("the lock recovers, excludes, and can be aborted", async () => {
    const held = await acquire("stale.lock");
    assert.ok(held.recovered);
    await assert.rejects(acquire("stale.lock", { timeout: 5 }), { status: "timeout", code: "install_conflict" });
    await assert.rejects(acquire("stale.lock", { signal: globalThis.AbortSignal.timeout(5) }), {
      name: "TimeoutError",
    });
    held.release();
    assert.ok(!existsSync("stale.lock"));
    assert.throws(held.release, GjcError);
  });

  test("many waiters block neither the event loop nor its workers", async () => {
    await writeFile("many", "0");
    await Promise.all(Array.from({ length: 40 }, () => count("many")));
    assert.equal(await readFile("many", "utf8"), "40");
  });

  test("unlink spares a successor", () => {
    const first = new FileIdentity("first");
    renameSync("second", "first");
    assert.throws(() => first.unlink("first"), { status: "mismatch" });
    first.close();
    const second = new FileIdentity("first");
    assert.throws(() => second.unlink("first\0more"), TypeError);
    second.unlink("first");
    second.close();
    assert.throws(() => new FileIdentity("first"), { status: "not_found" });
  });

  test("a path is a string or exactly the bytes given", async () => {
    const longer = Buffer.from("ab\xff.more", "latin1");
    const path = longer.subarray(0, 3);
    for (const name of [path, longer]) writeFileSync(name, "");
    const identity = new FileIdentity(path);
    identity.unlink(path);
    identity.close();
    assert.deepEqual([existsSync(path), existsSync(longer)], [false, true]);
    assert.ok(await withLock(path, () => existsSync(path)));
    for (const wrong of [7, 7n, null, undefined, {}, ["a"], new Uint16Array(2), Buffer.from("a\0b")])
      await assert.rejects(acquire(wrong), TypeError);
    for (const wrong of [{ roots: "skills" }, { roots: [7] }, { roots: ["skills"], query: 7 }])
      assert.throws(() => [...discover(wrong)], TypeError);
  });

  test("an exception leaves the lock stale", async () => {
    await assert.rejects(
      withLock("failed.lock", () => Promise.reject(new RangeError())),
      RangeError,
    );
    for (const expected of [true, false]) assert.equal(await withLock("failed.lock", (stale) => stale), expected);
  });

  test("observation", () => {
    assert.equal(observe(process.pid).status, "present");
    assert.equal(observe(2 ** 31 - 1).status, "absent");
    assert.equal(observe(process.pid + 0.5).reasonCode, "invalid_pid");
  });

  test("pages", () => {
    const names = (page) => page.candidates.map((skill) => skill.name).join("");
    assert.deepEqual([...discover({ roots: ["skills"], limit: 2 })].map(names), ["ab", "cd", "e"]);
    assert.deepEqual([...discover({ roots: ["skills"], query: "É-C" })].map(names), ["c"]);
  });
}
