// A user's program, which package.test.mjs compiles against the declarations and runs.
import { acquire, Claims, GjcError, Mailbox, type Status, Store } from "libgjc";

const seen: unknown[] = [];
await using store = new Store<{ count: number }>("typed/store");
await using claims = new Claims("typed/claims");
await using box = new Mailbox("typed/mail", "box");
await box.send("work");
{
  using held = await acquire("typed/a.lock");
  await using claim = await claims.take("tree");
  await using message = await box.receive();
  await using transaction = await store.begin("s", ["k"]);
  transaction.put("k", { count: 1 });
  seen.push(held.recovered, claim.state, message.deliveries);
}
await using again = await acquire("typed/a.lock", { timeout: 0 });
await using message = await box.receive({ timeout: 0 });
const record = await store.update("s", "k", (old) => ({ count: (old?.count ?? 0) + 10 }), { timeout: 0 });
seen.push(again.recovered, (await claims.get("tree"))?.state, message.deliveries, record.value.count);

try {
  // @ts-expect-error: the value is not of the store's type
  await store.put("s", "k", "text", { expect: 0 });
} catch (error) {
  if (error instanceof GjcError) seen.push(error.status satisfies Status);
}
console.log(JSON.stringify(seen));
