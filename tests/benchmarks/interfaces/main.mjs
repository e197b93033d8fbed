// Each operation in Node. main.c makes the input, and asks for the times.
import { existsSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const gjc = createRequire(import.meta.url)(`${process.env.GJC_NPM_PACKAGE}/dist/index.js`);

const VALUE = { state: "running", attempt: 3 };
const TEXT = JSON.stringify(VALUE);
const PIECE = 4096;

function operations(size) {
  const data = existsSync("input") ? readFileSync("input") : Buffer.alloc(0);
  const value = /^[[{]/.test(data.toString("latin1", 0, 1)) ? JSON.parse(data) : undefined;
  const keys = Array.from({ length: size }, (_, number) => `key-${number}`);
  const [store, claims, mailbox] = [new gjc.Store("store"), new gjc.Claims("claims"), new gjc.Mailbox("mail", "box")];
  const [rules, receipt, watch] = [store.rules("scope", "rules"), new gjc.Receipt("ledger", "tool"), new gjc.Watch()];

  function holding(kind) {
    let lock;
    return async () => (await (lock ??= new gjc.Lock("lock", kind)).acquire()).release();
  }

  return {
    kernel: holding({ mode: "kernel" }),
    shared: holding({ mode: "shared" }),
    slots: holding({ slots: size }),
    async transact() {
      const transaction = await store.begin("scope", keys);
      for (const key of keys) transaction.put(key, VALUE);
      await transaction.commit();
    },
    commit: () => store.commit("scope", value),
    get: () => store.get("scope", "key"),
    async list() {
      const values = [];
      for await (const record of store.list("scope", { after: "key" })) values.push(record.value);
    },
    scopes: () => store.scopes(),
    async rules() {
      await rules.add("rule");
      await rules.delete("rule");
      await rules.dropTombstones(0);
    },
    merge: () => rules.merge(value),
    hand_on: async () =>
      claims.release(await claims.transfer(await claims.take("name", { payload: value, wait: true }))),
    sweep: () => claims.sweep(),
    async mail() {
      await mailbox.send(data);
      await (await mailbox.receive()).acknowledge();
    },
    mailboxes: () => gjc.Mailbox.list("mail"),
    async batch() {
      const changes = await gjc.Batch.begin(".");
      for (const key of keys) await changes.put(key, TEXT);
      await changes.commit();
    },
    async stream() {
      const file = await gjc.Batch.beginFile("file");
      for (let start = 0; start < data.length; start += PIECE) await file.append(data.subarray(start, start + PIECE));
      await file.commit();
    },
    replace_from() {
      writeFileSync("source", TEXT);
      return gjc.replaceFrom("file", "source");
    },
    async watch() {
      for (const key of keys) await watch.add(key, store.changes("scope", key));
      await store.put("scope", keys[0], VALUE);
      await watch.next();
      for (const key of keys) await watch.remove(key);
    },
    async contain() {
      const group = await gjc.Process.spawn(["sh", "input"], { contained: true, held: true });
      const shell = await gjc.Process.open(group.pid);
      await group.release();
      await shell.wait();
      await group.stop({ grace: 1000 });
      await Promise.all([shell.close(), group.close()]);
    },
    async scan() {
      const catalog = await gjc.Catalog.scan({ layouts: ["all"], home: "home" });
      catalog.page({ limit: 50 });
      await catalog.close();
    },
    validate: () => gjc.validateSkills(".agents/skills"),
    async host() {
      const sessions = await gjc.Sessions.read({ agentDirectory: "agent" });
      await sessions.register("new", "work", { share: true });
      await sessions.report("new", "active");
      await sessions.report("new", "unregister");
      await sessions.close();
    },
    async block() {
      const install = await receipt.begin();
      await install.setBlock("profile", TEXT);
      await install.commit();
      await receipt.uninstall();
    },
    async upgrade() {
      const install = await receipt.begin();
      await install.add("tree", { model: ".agents" });
      await install.declare();
      await install.commit();
    },
    repository: () => gjc.findRepository(data),
  };
}

const scratch = process.cwd();
let current, operation;
for await (const request of createInterface({ input: process.stdin })) {
  const [name, size, count] = request.split(" ");
  if (current !== `${name}-${size}`) {
    current = `${name}-${size}`;
    process.chdir(`${scratch}/${current}`);
    operation = operations(Number(size))[name];
  }
  const start = process.hrtime.bigint();
  for (let i = 0; i < count; i++) await operation();
  writeSync(1, `${Number(process.hrtime.bigint() - start) / count}\n`);
}
