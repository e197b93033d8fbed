// Skills, the plugin registry and the session index.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { Catalog, discover, Registry, Sessions, validateSkills, Watch } from "libgjc";
import { collect, enterScratch, inAnotherProcess, kill, staysPending, write } from "./support.mjs";

const home = enterScratch();
const writeSkill = (name, root = "skills") =>
  write(`${root}/${name}/SKILL.md`, `---\nname: ${name}\ndescription: é-${name}\nuser-key: [1]\n---\nbody ${name}`);
const names = (skills) => skills.map((skill) => skill.name).join("");
for (const name of "abcde") writeSkill(name);

test("pages", async () => {
  const pages = async (options) =>
    (await collect(discover({ roots: ["skills"], ...options }))).map((page) => names(page.candidates));
  assert.deepEqual(await pages({ limit: 2 }), ["ab", "cd", "e"]);
  assert.deepEqual(await pages({ query: "É-C" }), ["c"]);
  assert.deepEqual(await pages({ ignore: ["[ab]"], disable: ["e"], bundled: [{ name: "z", description: "z" }] }), [
    "cdz",
  ]);
  for (const wrong of [{ roots: "skills" }, { roots: [7] }, { roots: [null] }, { query: 7 }, { layouts: ["vi"] }])
    await assert.rejects(pages(wrong), TypeError);
  writeSkill("p", "home/.claude/skills");
  assert.deepEqual(await pages({ roots: [], layouts: ["claude"], home: "home", source: "user" }), ["p"]);
});

test("a catalog gives objects, and follows the disk", async () => {
  write("skills/broken/SKILL.md", "no frontmatter");
  const catalog = await Catalog.scan({ roots: [{ path: "skills", source: "project" }] });
  assert.deepEqual([catalog.size, names([...catalog])], [5, "abcde"]);
  assert.deepEqual([catalog.find("B").frontmatter.userKey, catalog.find("x")], [[1], undefined]);
  assert.equal(await catalog.readBody("b"), "body b");
  assert.match(catalog.diagnostics()[0].path, /broken/);
  assert.equal(catalog.roots()[0].outcome, "scanned");
  assert.equal((await validateSkills("skills")).valid, false);
  assert.equal(await catalog.refresh(), false);
  const watch = new Watch();
  await watch.add("skills", catalog.changes());
  writeSkill("f");
  assert.equal(await watch.next(), "skills");
  const refreshing = catalog.refresh();
  assert.equal(catalog.size, 5);
  assert.deepEqual([await refreshing, catalog.size], [true, 6]);
  await Promise.all([catalog.close(), watch.close()]);
  assert.throws(() => catalog.skills(), { status: "state" });
});

test("the registry", async () => {
  for (const directory of ["project", "agent"]) mkdirSync(directory);
  write("bundle/gajae-plugin.json", JSON.stringify({ kind: "gajae-code-plugin", name: "tea", version: "1.0.0" }));
  assert.equal((await Registry.compile("bundle")).name, "tea");
  const registry = new Registry({ project: "project", agentDirectory: "agent" });
  assert.equal(await registry.root("user"), join(home, "agent/gjc-plugins"));
  const watch = new Watch();
  await watch.add("registry", registry.changes());
  const first = await registry.begin("project");
  await assert.rejects(registry.begin("user", { signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
  const waiting = registry.begin("project");
  await staysPending(waiting);
  await first.add("bundle");
  await first.disable("tea");
  assert.equal((await first.commit()).added.length, 1);
  assert.equal(await watch.next(), "registry");

  const snapshot = await registry.read({ mode: "effective" });
  const [plugin] = snapshot.plugins;
  assert.deepEqual([plugin.name, plugin.version, plugin.scope, plugin.enabled], ["tea", "1.0.0", "project", false]);
  assert.match(snapshot.fingerprint(plugin), /^[0-9a-f]{64}$/);
  assert.equal((await snapshot.verify(plugin)).intact.length, 1);

  const second = await waiting;
  await second.put(plugin.entry);
  await second.replace("bundle");
  await second.enable("tea");
  assert.ok((await second.read()).plugins[0].enabled);
  await second.remove("tea");
  await second.close();
  assert.equal((await registry.read({ scope: "project", mode: "raw" })).plugins[0].enabled, false);
  await Promise.all([snapshot.close(), watch.close()]);
});

for (const salvage of [false, true]) {
  test(`the session index, ${salvage ? "with" : "without"} salvage`, async () => {
    const [agentDirectory, tree] = [`agent-${salvage}`, `tree-${salvage}`];
    mkdirSync(agentDirectory);
    write(`${tree}/.git/HEAD`, "ref: refs/heads/main\n");
    for (const name of ["objects", "refs"]) mkdirSync(`${tree}/.git/${name}`);
    const sessions = await Sessions.read({ agentDirectory, salvage, allVisible: true });
    const watch = new Watch();
    await watch.add("index", sessions.changes());
    assert.deepEqual([await sessions.get("s1"), await sessions.occupant(tree)], [undefined, undefined]);
    const host = await inAnotherProcess("");
    await sessions.register("s1", tree, { pid: host.pid, endpoint: { url: "ws://localhost:1", token: "secret" } });
    await sessions.report("s1", "active", { pid: host.pid });
    assert.equal(await watch.next(), "index");
    await sessions.refresh();
    const row = await sessions.get("s1");
    assert.deepEqual([row.sessionId, row.pid, row.live], ["s1", host.pid, true]);
    assert.equal((await sessions.list()).sessions.length, 1);
    assert.equal((await sessions.occupant(tree)).sessionId, "s1");
    const endpoint = await sessions.endpoint("s1");
    assert.equal(endpoint.secrets().token, "secret");
    assert.doesNotMatch(JSON.stringify(endpoint) + inspect(endpoint), /secret\b/);
    await assert.rejects(sessions.release("s1"), { status: "conflict" });
    await kill(host);
    assert.equal((await sessions.removeEndpoint("s1")).removed.length, 1);
    await sessions.release("s1");
    await Promise.all([sessions.close(), watch.close()]);
  });
}
