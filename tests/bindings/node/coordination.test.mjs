// Claims and mailboxes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Claims, Mailbox, observe, Watch } from "libgjc";
import { collect, enterScratch, inAnotherProcess, kill, staysPending } from "./support.mjs";

enterScratch();

test("a claim's life", async () => {
  const claims = new Claims("claims");
  assert.equal(await claims.get("tree"), undefined);
  const claim = await claims.take("tree", { payload: { port: 1 }, kernelLock: true });
  assert.deepEqual([claim.outcome, claim.verdict, claim.pid, claim.kernelLock], ["new", "alive", process.pid, true]);
  await claims.update(claim, [2]);
  await claims.heartbeat(claim);
  assert.deepEqual((await claims.check(Claims.parseToken(claim.token))).payload, [2]);
  assert.equal((await claims.take("second")).outcome, "new");
  await claims.requireSameOwner("tree", "second");
  await claims.release(claim, { reason: "done" });
  await assert.rejects(claims.requireSameOwner("tree", "second"), { status: "mismatch" });
  await assert.rejects(claims.check(claim), { status: "conflict" });
  assert.equal((await claims.list()).claims.length, 1);
  assert.equal((await claims.get("tree")).releaseReason, "done");
  assert.deepEqual((await claims.sweep({ forget: true })).forgotten, ["tree"]);
  assert.deepEqual((await claims.repair()).set_aside, []);
  await claims.close();
});

test("an unconfirmed claim is in use until it is confirmed or abandoned", async () => {
  const claims = new Claims("unconfirmed");
  const first = await claims.take("tree", { unconfirmed: true });
  await assert.rejects(claims.take("tree"), { status: "conflict" });
  claims.abandon(first);
  const second = await claims.take("tree", { unconfirmed: true });
  assert.equal(second.previous.generation, first.generation);
  await claims.confirm(second);
  assert.equal((await claims.take("tree")).outcome, "resumed");
  await claims.close();
});

test("a take waits for a release in this process, and for the death of another", async () => {
  const claims = new Claims("waiting");
  const options = { exclusive: true, wait: true };
  const first = await claims.take("tree", options);
  const second = claims.take("tree", options);
  await staysPending(second);
  await claims.release(first);

  const other = await inAnotherProcess("");
  const given = await claims.transfer(await second, { owner: observe(other.pid).identity });
  assert.deepEqual([given.outcome, given.pid], ["transferred", other.pid]);
  await assert.rejects(claims.take("tree"), (error) => error.status === "conflict" && error.details.pid === other.pid);
  await assert.rejects(claims.take("tree", { wait: true, timeout: 20 }), { status: "timeout" });
  const watch = new Watch();
  await watch.add("claim", claims.changes("tree"));
  const third = claims.take("tree", options);
  await staysPending(third);
  await kill(other);
  assert.equal((await third).outcome, "recovered");
  assert.equal(await watch.next(), "claim");
  await Promise.all([claims.close(), watch.close()]);
});

test("a child finds the claim that it runs under", async () => {
  const claims = new Claims("inherited");
  await claims.take("session/1");
  const child = await inAnotherProcess("");
  assert.equal((await claims.findInherited({ pid: child.pid, prefix: "session/" })).name, "session/1");
  assert.equal(await claims.findInherited({ pid: child.pid, prefix: "other/" }), undefined);
  await Promise.all([kill(child), claims.close()]);
});

test("messages come in order, and again unless they are acknowledged", async () => {
  const box = new Mailbox("mail", "box");
  await assert.rejects(box.send("early", { needReceiver: true }), { status: "not_found" });
  const waiting = box.receive();
  await staysPending(waiting);
  await assert.rejects(box.receive({ timeout: 10 }), { status: "timeout" });
  const bytes = Uint8Array.of(0, 255, 0);
  const sends = [box.send(bytes, { needReceiver: true }), box.send("é", { once: "k" }), box.send("x", { once: "k" })];
  assert.deepEqual(await Promise.all([...sends, box.send("")]), [1, 2, 2, 3]);
  const first = await waiting;
  assert.deepEqual([[...first.data], first.sequence, first.deliveries], [[...bytes], 1, 1]);
  await first.close();
  await assert.rejects(first.acknowledge(), { status: "state" });
  for await (const message of box) {
    assert.deepEqual([message.sequence, message.deliveries], [1, 2]);
    break;
  }
  await box.retire();
  const seen = [];
  for await (const message of box) {
    seen.push(message.data.length);
    await message.acknowledge();
  }
  assert.deepEqual(seen, [3, 2, 0]);
  const [{ name, messages, retired }] = await Mailbox.list("mail");
  assert.deepEqual([name, messages, retired], ["box", 0, true]);
  await box.close();
});

test("a dead receiver's message comes again; limits; closing ends a loop", async () => {
  const box = new Mailbox("mail", "second");
  const watch = new Watch();
  await watch.add("mail", box.changes());
  await box.configure({ mostMessages: 1 });
  await box.send("work");
  assert.equal(await watch.next(), "mail");
  await assert.rejects(box.send("more"), { status: "limit" });
  const receiver = await inAnotherProcess(`globalThis.kept = await new gjc.Mailbox("mail", "second").receive()`);
  const waiting = box.receive();
  await staysPending(waiting);
  await kill(receiver);
  assert.equal((await waiting).deliveries, 2);
  await (await waiting).acknowledge();
  const rest = collect(box);
  await staysPending(rest);
  await Promise.all([box.close(), watch.close()]);
  assert.deepEqual(await rest, []);
});
