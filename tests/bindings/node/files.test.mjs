// Files, batches, receipts and probes.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as gjc from "libgjc";
import { can, enterScratch, isWindows, staysPending, write } from "./support.mjs";

const { Batch, FileIdentity, Image, Probe, Receipt, Root, Tree } = gjc;
const home = enterScratch();
const read = (path) => readFileSync(path, "utf8");

test("publishing and replacing", async () => {
  await gjc.publishFile("one", "é", { mode: 0o640 });
  await assert.rejects(gjc.publishFile("one", ""), { status: "exists", path: "one" });
  await gjc.replaceFile("one", Buffer.from("xa\0by").subarray(1, 4), { noSync: true });
  assert.deepEqual([read("one"), statSync("one").mode & 0o777], ["a\0b", isWindows ? 0o666 : 0o640]);
  await gjc.publishFrom("two", "one");
  write("three", "3");
  const hasLink = can(!isWindows, "following a symlink");
  if (hasLink) symlinkSync("two", "link");
  await gjc.replaceFrom(hasLink ? "link" : "two", "three", { follow: true });
  assert.equal(read("two"), "3");
  assert.deepEqual((await gjc.sweepFiles(".", { dryRun: true })).removed, []);
  write("repository/.git/HEAD", "ref: refs/heads/main\n");
  for (const name of [".git/objects", ".git/refs", "deep"]) mkdirSync(`repository/${name}`);
  assert.equal((await gjc.findRepository("repository/deep")).root, join(home, "repository"));
});

test("an identity spares a successor, and takes a Buffer as exactly its bytes", async () => {
  const longer = Buffer.from("name.more");
  const path = longer.subarray(0, 4);
  for (const name of ["name", "name.more", "next"]) write(name, name);
  const first = await FileIdentity.of(path);
  assert.deepEqual([first.size, first.sha256], [4, createHash("sha256").update("name").digest("hex")]);
  await first.detach(path, "aside");
  await first.restore(path, "aside");
  await first.verify(path);
  renameSync("next", "name");
  await assert.rejects(first.unlink(path), { status: "mismatch" });
  const second = await FileIdentity.of(path);
  assert.ok(first.differences(second).includes("sha256"));
  const stored = FileIdentity.fromJSON(JSON.parse(JSON.stringify(second)));
  await stored.unlink(path);
  assert.deepEqual([existsSync(path), existsSync(longer)], [false, true]);
  await Promise.all([first, second, stored].map((each) => each.close()));
  assert.throws(() => first.size, { status: "state" });
  assert.throws(() => new FileIdentity("name.more"), TypeError);
});

test("roots and trees", async () => {
  write("tree/a", "a\0");
  write("tree/b", "b");
  const root = await Root.open("tree");
  assert.equal(String(await root.read("a", { limit: 2 })), "a\0");
  await assert.rejects(root.read("a", { limit: 1 }), { status: "limit" });
  await assert.rejects(root.read("../two", { limit: 9 }), { status: "refused" });
  const { data, identity } = await root.readIdentified("b", { limit: 9 });
  assert.deepEqual([String(data), identity.size], ["b", 1]);

  const snapshot = await Tree.snapshot("tree");
  const tree = await Tree.fromJSON(snapshot.toJSON());
  write("tree/b", "changed");
  assert.equal((await tree.compare("tree")).changed.length, 1);
  await assert.rejects(tree.remove("tree", { dryrun: true }), TypeError);
  await tree.remove("tree", { dryRun: true });
  assert.ok(existsSync("tree/a"));
  await tree.remove("tree");
  assert.deepEqual(readdirSync("tree"), ["b"]);
  await Promise.all([root, identity, snapshot, tree].map((each) => each.close()));
});

test("a batch is all or none, and its calls need not be awaited one by one", async () => {
  write("batch/old", "old");
  const old = await FileIdentity.of("batch/old");
  const batch = await Batch.begin("batch");
  const waiting = Batch.begin("batch");
  await staysPending(waiting);
  await Promise.all([batch.put("d/new", "a"), batch.append("b"), batch.remove("old", { expect: old }), batch.commit()]);
  assert.deepEqual([read("batch/d/new"), existsSync("batch/old"), batch.recovered], ["ab", false, undefined]);

  const failing = await waiting;
  const results = await Promise.allSettled([failing.put("good", ""), failing.put("bad", 7), failing.commit()]);
  assert.deepEqual(
    results.map(({ reason }) => reason?.name),
    [undefined, "TypeError", "TypeError"],
  );
  await Promise.all([failing.close(), old.close()]);
  assert.ok(!existsSync("batch/good"));

  const file = await Batch.beginFile("pieces", { absent: true });
  await Promise.all([file.append("1"), file.append("2"), file.commit()]);
  assert.equal(read("pieces"), "12");
});

test("small pieces keep their order and their file, and a bad one fails the commit", async () => {
  const batch = await Batch.begin(".");
  const reused = Buffer.alloc(100);
  let expected = "";
  await batch.put("first", "");
  for (let number = 0; number < 9000; number++) {
    const piece = number === 4000 ? "é".repeat(200000) : number % 2 ? `é${number}` : reused.fill(String(number));
    expected += piece;
    await batch.append(piece);
  }
  await batch.put("second", "a");
  await Promise.all([batch.append("b"), batch.append("c"), batch.remove("absent"), batch.commit()]);
  assert.ok(read("first") === expected);
  assert.equal(read("second"), "abc");
  await assert.rejects(batch.append("d"), { status: "state" });

  for (const [fail, error] of [
    [(failing) => failing.append("\ud800"), TypeError],
    [(failing) => failing.append(7), TypeError],
    [(failing) => failing.remove("absent").then(() => failing.append("z")), { status: "state" }],
  ]) {
    const failing = await Batch.begin(".");
    await Promise.all([failing.put("second", "x"), failing.append("y"), failing.append("z")]);
    await assert.rejects(fail(failing), error);
    await assert.rejects(failing.commit(), error);
    await failing.close();
  }
  assert.equal(read("second"), "abc");
});

test("a receipt removes what was installed, and no more", async () => {
  const receipt = new Receipt("ledger", "tool");
  assert.equal(await receipt.read(), undefined);
  write("profile", "mine\n");
  const install = await receipt.begin();
  await assert.rejects(receipt.begin({ timeout: 10 }), { status: "timeout" });
  await install.add("installed");
  await install.setNote({ version: 1 });
  await install.declare();
  write("installed", "ours");
  await install.setBlock("profile", "export A=1");
  await install.commit();
  assert.match(read("profile"), /export A=1/);
  assert.deepEqual((await receipt.read()).note, { version: 1 });
  assert.deepEqual((await Receipt.list("ledger")).installed, ["tool"]);
  assert.ok((await receipt.verify()).intact.includes(join(home, "installed")));
  await receipt.uninstall();
  assert.deepEqual([existsSync("installed"), read("profile")], [false, "mine\n"]);
  await receipt.close();
});

test("probes and images notice a changed program", async () => {
  const install = (text) => {
    write("program.new", text);
    chmodSync("program.new", 0o755);
    renameSync("program.new", "program");
  };
  install("#!/bin/sh\n");
  const cache = { directory: "probes", prober: "test", version: "1", lifetimes: { success: Infinity, failure: 0 } };
  const miss = await Probe.lookup(cache, "program");
  await miss.store("success", { flags: ["-v"] });
  const hit = await Probe.lookup(cache, "program");
  assert.deepEqual([miss.state, hit.state, hit.fact], ["miss", "success", { flags: ["-v"] }]);
  const images = [await Image.of("program"), Image.at("program"), await Image.self()];
  images.push(Image.fromJSON(images[0].toJSON()));
  // Windows does not replace a file that a lookup has open.
  await Promise.all([miss.close(), hit.close()]);
  install("#!/bin/sh\n# new\n");
  const changed = await Probe.lookup(cache, "program");
  assert.equal(changed.reason, "changed");
  const states = await Promise.all(images.map(async (image) => (await image.probe()).state));
  assert.deepEqual(states, ["replaced", "present", "present", "replaced"]);
  await Promise.all([changed, ...images].map((each) => each.close()));
});
