import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { stat } from "node:fs/promises";
import { test } from "node:test";
import { Store, Watch } from "libgjc";
import { collect, enterScratch, staysPending, threadCount } from "./support.mjs";

const home = enterScratch();

test("values are JavaScript's, and revisions guard them", async () => {
  const store = new Store("values");
  assert.equal(await store.get("s", "k"), undefined);
  const value = { text: "é\0😀", list: [1.5, null, {}], no: false };
  const { rev, lineage } = await store.put("s", "k", value, { expect: 0 });
  assert.deepEqual(await store.get("s", "k"), { key: "k", rev, lineage, value });
  await assert.rejects(store.put("s", "k", 1, { expect: 0 }), { status: "conflict", details: { rev } });
  for (const lossy of [undefined, () => 1, NaN, { a: Infinity }, [new Map([[1, 2]])], 1n, Promise.resolve(1)])
    await assert.rejects(store.put("s", "k", lossy), TypeError);
  await assert.rejects(store.put("s", "k", { a: [{ toJSON: () => ({ b: NaN }) }] }), TypeError);
  await store.put("other", "k", [null, Object.assign(new Set(), { toJSON: () => [] })]);
  await assert.rejects(store.put("s", "k", 1, { expect: undefined }), TypeError);
  await assert.rejects(store.put("s", "k", 1, { expect: 0.5 }), RangeError);
  await assert.rejects(store.commit("s", [{ key: "k", value: undefined }]), TypeError);
  assert.equal((await store.get("s", "k")).rev, rev);
  assert.deepEqual([await store.erase("s", "k", { expect: rev }), await store.erase("s", "k")], [true, false]);
  await store.close();
});

test("calls at once lose no update, keep their order, and take few threads", async () => {
  const store = new Store("busy");
  const threads = threadCount();
  const many = (make) => Promise.all(Array.from({ length: 60 }, (_, index) => make(index)));
  const work = Promise.all([
    many(() => store.update("s", "count", (count = 0) => count + 1)),
    many((index) => store.put("s", "last", index)),
    many((index) => store.put("many", `key ${index}`, index)),
  ]);
  assert.ok(threadCount() < threads + 20);
  await work;
  assert.deepEqual([(await store.get("s", "count")).value, (await store.get("s", "last")).value], [60, 59]);
  assert.equal((await collect(store.list("many", { limit: 7 }))).length, 60);
  assert.equal((await collect(store.pages("many", { after: "key 7", salvage: true })))[0].records.length, 2);
  assert.equal(await store.moveScope("many", "moved"), 60);
  assert.deepEqual((await store.scopes()).scopes, ["moved", "s"]);
  assert.equal(await store.eraseScope("moved"), 60);
  assert.deepEqual(await store.repair("s"), { set_aside: [], rebuilt: [], reasons: [] });
  await store.close();
});

test("puts that wait hold up neither Node's pool nor other calls", async () => {
  const store = new Store("waits");
  const keys = Array.from({ length: 24 }, (_, index) => `key ${index}`);
  const transaction = await store.begin("s", keys);
  const puts = Promise.all(keys.map((key) => store.put("s", key, "later")));
  await staysPending(puts);
  await stat(".");
  await store.put("s", "free", 1);
  await assert.rejects(store.put("s", keys[0], 1, { timeout: 10 }), { status: "timeout" });
  await transaction.close();
  await puts;
  await store.close();
});

test("transactions are all or none", async () => {
  const store = new Store("transactions");
  const other = { scope: "t", key: "a" };
  await store.put("s", "a", 1);
  const transaction = await store.begin("s", ["a", other]);
  transaction.put(other, transaction.get("a").value);
  transaction.erase("a");
  assert.throws(() => transaction.put("b", 1), RangeError);
  const [erased, written] = await transaction.commit();
  assert.deepEqual([erased, await store.get("t", "a")], [undefined, { ...written, value: 1 }]);
  assert.throws(() => transaction.get("a"), { status: "state" });

  const changes = [
    { key: "b", value: 2 },
    { ...other, erase: true, expect: written.rev + 1 },
  ];
  await assert.rejects(store.commit("s", changes), { status: "conflict" });
  await assert.rejects(
    store.update("s", "b", () => Promise.reject(new SyntaxError())),
    SyntaxError,
  );
  assert.equal(await store.get("s", "b"), undefined);
  assert.equal((await store.commit("s", changes.slice(0, 1), { timeout: 0 }))[0].key, "b");
  await store.close();
});

test("every handle of a store has its restrictions and its first directory", async () => {
  const store = new Store("restricted", { restrict: { deny: "growOnly" } });
  const keys = [..."abcdef"];
  mkdirSync("elsewhere");
  process.chdir("elsewhere");
  await Promise.all(keys.map((key) => store.put("s", key, { deny: ["x"] })));
  process.chdir(home);
  await Promise.all(keys.map((key) => assert.rejects(store.put("s", key, { deny: [] }), { status: "refused" })));
  await store.put("s", "a", { deny: [] }, { operator: true });
  assert.equal((await collect(new Store("restricted").list("s"))).length, keys.length);
  await store.close();
});

test("closing ends waits, lets other calls finish, and refuses new ones", async () => {
  const [store, holder] = [new Store("closing"), new Store("closing")];
  const transaction = await holder.begin("s", ["busy"]);
  const closed = { status: "state", message: "the store is closed" };
  const waits = [1, 2].map((value) => store.put("s", "busy", value).catch((error) => error.message));
  await staysPending(Promise.race(waits));
  const running = store.put("s", "free", 1);
  await store.close();
  assert.deepEqual(await Promise.all(waits), [closed.message, closed.message]);
  assert.equal((await running).rev, (await holder.get("s", "free")).rev);
  await assert.rejects(store.get("s", "free"), closed);
  await Promise.all([store.close(), transaction.close(), holder.close()]);
});

test("a loop over changes reads first, and misses nothing", async () => {
  const store = new Store("watched");
  let rounds = 0;
  for await (const _ of store.changes("s", "k")) {
    if (rounds++ === 0) await store.put("s", "k", "new");
    else if ((await store.get("s", "k"))?.value === "new") break;
  }
  assert.ok(rounds >= 2);
  await assert.rejects(collect(store.changes("s").values({ signal: AbortSignal.timeout(30) })), {
    name: "TimeoutError",
  });
  await store.close();
});

test("a watch takes additions while it waits, and its loop ends when it is closed", async () => {
  const [store, watch, tag] = [new Store("tags"), new Watch(), {}];
  const next = watch.next();
  await staysPending(next);
  await assert.rejects(watch.next({ timeout: 10 }), { status: "timeout" });
  await watch.add(tag, store.changes("s"));
  await store.put("s", "k", 1);
  assert.equal(await next, tag);
  await watch.remove(tag);
  await store.put("s", "k", 2);
  const rest = collect(watch);
  await staysPending(rest);
  await watch.close();
  assert.deepEqual(await rest, []);
  await store.close();
});

test("merging rule sets undoes no deletion", async () => {
  const store = new Store("rules");
  const [ours, theirs] = ["ours", "theirs"].map((key) => store.rules("s", key));
  await ours.add("read");
  const copy = await theirs.merge(await ours.add("write"));
  await ours.delete("write");
  await ours.dropTombstones(0);
  assert.deepEqual((await ours.merge(copy)).rules, ["read"]);
  await ours.quarantine("odd");
  await assert.rejects(ours.add("run"), { status: "refused" });
  await ours.tighten("deny");
  await ours.lift("odd");
  const { rules, quarantined } = await ours.get();
  assert.deepEqual([rules, quarantined], [["deny", "read"], []]);
  await store.close();
});
