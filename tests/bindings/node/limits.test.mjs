import assert from "node:assert/strict";
import { mkdirSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { acquire, Batch, Claims, Mailbox, Receipt, Sessions, Store } from "libgjc";
import { enterScratch, write } from "./support.mjs";

enterScratch();
const MIB = 1024 * 1024;
const LONG = "x".repeat(64 * 1024 + 1);
const numbers = (length) => Array.from({ length }, (_, number) => String(number));
const refuses = (promise, message) => assert.rejects(promise, { status: "limit", message });

test("the store and rule sets name the limit that was passed", async () => {
  const store = new Store("store");
  for (const keys of [numbers(1001), numbers(150000)]) {
    const changes = keys.map((key) => ({ key, value: 1 }));
    await refuses(store.commit("s", changes), /at most 1000 changes/);
    await refuses(store.begin("s", keys), /may have 1000 keys/);
  }
  const commit = (key, value) => store.commit("s", [{ key, value }]);
  await refuses(commit("k", "x".repeat(16 * MIB - 1)), /change 1 is too large.*16 MiB/);
  await refuses(commit("k", JSON.parse("[".repeat(257) + "]".repeat(257))), /256 levels/);
  await refuses(commit(LONG, 1), /key is longer.*65536/);
  const rules = store.rules("s", "rules");
  await refuses(rules.add(LONG), /rule is longer.*65536/);
  const entries = numbers(259).map((number) => ({ rule: number.padEnd(65000), replica: number, counter: 1 }));
  await refuses(rules.merge({ version: 1, entries, dropped: [] }), /rule set.*16 MiB/);
  await store.close();
});

test("locks, claims and mailboxes do", async () => {
  await assert.rejects(acquire("a.lock", { slots: 1025 }), { status: "invalid", message: /1 to 1024/ });
  const [claims, mailbox] = [new Claims("claims"), new Mailbox("mail", "box")];
  await refuses(claims.take(LONG, { wait: true }), /name is longer.*65536/);
  await refuses(claims.release(await claims.take("name"), { reason: "x".repeat(1025) }), /reason is longer.*1024/);
  await refuses(mailbox.send(Buffer.alloc(16 * MIB + 1)), /message is larger.*16 MiB/);
  await mailbox.configure({ mostBytes: 5 });
  await refuses(mailbox.send("123456"), /at most 5 bytes/);
  await Promise.all([claims.close(), mailbox.close()]);
});

test("batches, blocks and sessions do", async () => {
  const batch = await Batch.begin(".");
  await refuses(batch.put(`${"a/".repeat(2047)}aa`, ""), /4095 bytes/);
  const install = await new Receipt("ledger", "tool").begin();
  await refuses(install.setBlock("profile", "x".repeat(MIB + 1)), /block.*1048576 bytes/);
  write("profile", "");
  truncateSync("profile", 64 * MIB + 1);
  await refuses(install.setBlock("profile", "x"), /profile.*67108864 bytes/);
  mkdirSync("agent");
  const sessions = await Sessions.read({ agentDirectory: "agent" });
  const endpoint = { url: "ws://localhost:1", token: "x".repeat(4096) };
  await refuses(sessions.register("id", ".", { endpoint }), /endpoint.*4096 bytes/);
  await Promise.all([batch.close(), install.close(), sessions.close()]);
});
