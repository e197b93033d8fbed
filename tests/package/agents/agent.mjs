// For Node and Bun. drive.py says what an agent does.
import { appendFileSync } from "node:fs";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { Mailbox, Store, withLock } from "libgjc";

const [store, jobs, results] = [new Store("store"), new Mailbox("mail", "jobs"), new Mailbox("mail", "results")];
const note = (event, detail = "") => appendFileSync("log", `${event} ${process.pid} ${detail}\n`);
const unless = (status) => (error) => {
  if (error.status !== status) throw error;
};

async function addOne() {
  for (let isFirst = true; ; isFirst = false) {
    const { value, rev } = await store.get("test", "count");
    if (isFirst) await setTimeout(5);
    if (await store.put("test", "count", value + 1, { expect: rev }).catch(unless("conflict"))) return value + 1;
  }
}

for (let message; (message = await jobs.receive().catch(unless("refused")));) {
  await withLock("a.lock", async (recovered) => {
    note("enter", recovered ? 1 : 0);
    await setTimeout(2);
    note("leave");
  });
  note("count", await addOne());
  await results.send(message.data, { once: message.data.toString() });
  await message.acknowledge();
  note("done");
}
