import assert from "node:assert/strict";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import * as gjc from "libgjc";
import { enterScratch, eventually, isLinux, isWindows, SLEEP, staysPending, testIf } from "./support.mjs";

const { Admission, Process, Supervisor } = gjc;
const home = enterScratch();
const pids = (table) => table.processes.map(({ pid }) => pid);

test("observing", async () => {
  const { status, identity, incarnation } = gjc.observe(process.pid);
  assert.equal(status, "present");
  assert.equal(gjc.observe(2 ** 31 - 1).status, "absent");
  assert.equal(gjc.observe(process.pid + 0.5).reasonCode, "invalid_pid");
  assert.equal((await gjc.checkProcess(identity)).verdict, "alive");
  assert.equal((await gjc.checkPid(process.pid, incarnation)).verdict, "alive");
  assert.ok(pids(await gjc.listProcesses()).includes(process.pid));
});

test("a child gets process.env, a directory and descriptors", async () => {
  process.env.GREETING = "hello";
  const fd = openSync("output", "w");
  const code = "console.log(process.env.GREETING, process.cwd()); process.exitCode = 3";
  const child = await Process.spawn([process.execPath, "-e", code], {
    cwd: "..",
    fds: { 0: null, 1: fd },
  });
  closeSync(fd);
  await child.wait();
  assert.deepEqual(await child.exitStatus(), { code: 3, signal: null });
  assert.equal(readFileSync("output", "utf8"), `hello ${dirname(home)}\n`);
  await child.close();
  await assert.rejects(Process.spawn(SLEEP, { fds: { 1: 1999 } }), gjc.GjcError);
  await assert.rejects(Process.spawn(["./missing"]), { status: "not_found" });
  for (const command of ["true", ["true", 1], ["true", "a\0"]]) await assert.rejects(Process.spawn(command), TypeError);
});

test("other calls get through while a wait is running", async () => {
  const child = await Process.spawn(SLEEP);
  const waits = Promise.all([child.wait(), child.wait()]);
  await staysPending(waits);
  await assert.rejects(child.wait({ timeout: 10 }), { status: "timeout" });
  await assert.rejects(child.wait({ signal: AbortSignal.timeout(10) }), { name: "TimeoutError" });
  assert.deepEqual((await child.inspect()).arguments, SLEEP);
  assert.ok(pids(await gjc.listChildren(process.pid)).includes(child.pid));
  assert.ok(pids(await gjc.listDescendants(process.pid)).includes(child.pid));
  assert.equal(pids(await gjc.listAncestors(child.pid))[0], process.pid);
  const parent = await Process.findAncestor(process.execPath, child.pid);
  assert.equal(parent.pid, process.pid);
  assert.match(await child.signal("SIGKILL"), /^sent/);
  await waits;
  assert.deepEqual(await child.exitStatus(), { code: null, signal: 9 });
  assert.deepEqual([(await child.check()).verdict, await child.signal(15)], ["exited", "gone"]);
  await Promise.all([child.close(), parent.close()]);
});

testIf(!isWindows, "a wait keeps its timeout while a stop has the process", async () => {
  const child = await Process.spawn(["sh", "-c", "trap '' TERM; : >deaf; exec sleep 600"]);
  await eventually(() => existsSync("deaf"), "the child ignores SIGTERM");
  const stopping = child.stop({ grace: 60000 });
  await assert.rejects(child.wait({ timeout: 10 }), { status: "timeout" });
  process.kill(child.pid, "SIGKILL");
  await stopping;
  await child.close();
});

test("a held and contained child runs when told, and is stopped whole by its identity", async () => {
  const code = `require("child_process").spawn(process.argv[1], process.argv.slice(2), { detached: true, stdio: "ignore" });
    require("fs").writeFileSync("ran", "");`;
  const child = await Process.spawn(
    isWindows ? [process.execPath, "-e", code, "--", ...SLEEP] : ["sh", "-c", "(sleep 600 &); : >ran; exec sleep 600"],
    {
      held: true,
      endsWithCaller: true,
    },
  );
  const watch = new gjc.Watch();
  await watch.add("exit", child.changes());
  await staysPending(child.wait());
  assert.ok(!existsSync("ran"));
  await child.release();
  await eventually(() => existsSync("ran"), "the child runs");
  assert.equal((await child.members()).processes.length, 2);
  const again = await Process.open(child.identity);
  assert.equal((await again.stop({ grace: 30000 })).terminated.length, 2);
  assert.equal(await watch.next(), "exit");
  await child.wait();
  await Promise.all([child, again, watch].map((each) => each.close()));
});

test("stops of the same processes in different orders do not deadlock", async () => {
  const children = await Promise.all([1, 2].map(() => Process.spawn(SLEEP)));
  const reports = await Promise.all(
    [children, [...children].reverse()].map((all) => Process.stopAll(all, { grace: 30000 })),
  );
  assert.deepEqual(
    reports.map((report) => [report.terminated.length, report.gone.length]),
    [
      [2, 0],
      [0, 2],
    ],
  );
  await Promise.all(children.map((child) => child.close()));
});

testIf(isLinux, "a supervised child is admitted, and can be ended during the wait", async () => {
  const variables = {
    GJC_TMUX_OWNER_STATE_DIR: home,
    GJC_COORDINATOR_SESSION_ID: "session",
    GJC_TMUX_OWNER_GENERATION: "generation",
    GJC_MANAGED_OWNER_RUN_ID: "run",
    GJC_MANAGED_OWNER_INCARNATION: "incarnation",
  };
  const supervisor = await Supervisor.start({ command: SLEEP, variables });
  const admission = await Admission.judge({
    variables: { ...variables, GJC_MANAGED_OWNER_CHILD_TOKEN: supervisor.token },
  });
  assert.equal(admission.info.kind, "supervised");
  await admission.block("not_today");
  assert.deepEqual([admission.info.kind, typeof admission.info.message], ["blocked", "string"]);
  const waiting = supervisor.wait();
  await staysPending(waiting);
  await supervisor.terminate();
  assert.deepEqual(await waiting, { status: 143, receipt: undefined });

  const aborting = await Supervisor.start({ command: ["sh", "-c", "ulimit -c 0; kill -ABRT $$"], variables });
  assert.ok(existsSync((await aborting.wait()).receipt));
  const stopped = await Supervisor.start({ command: SLEEP, variables });
  assert.deepEqual((await stopped.stop({ grace: 30000 })).terminated, [String(stopped.pid)]);
  await Promise.all([supervisor, admission, aborting, stopped].map((each) => each.close()));
});
