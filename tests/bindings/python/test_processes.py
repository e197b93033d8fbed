import asyncio
import os
import signal
import sys
import time
from pathlib import Path

import gjc
from gjc._system import sleep_until_readable
from support import SIGKILL, SLEEP, Case, few_descriptors, not_on_windows, only_on, output_of

IGNORES_TERM = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"


class Processes(Case):
    def spawn(self, *arguments, **options):
        child = gjc.spawn(arguments, gjc.SpawnOptions(**options))
        self.addCleanup(child.stop, grace=0)
        return child

    def test_observation(self):
        ours = gjc.observe(os.getpid())
        self.assertEqual(ours["status"], "present")
        self.assertEqual(gjc.observe(2**31 - 1)["status"], "absent")
        self.assertEqual(gjc.observe(2**64 + os.getpid())["reasonCode"], "invalid_pid")
        self.assertEqual(gjc.check(ours["identity"]).state, "alive")
        self.assertEqual(gjc.check_pid(os.getpid(), gjc.Process(ours["identity"]).incarnation).state, "alive")

    def test_spawn_with_options(self):
        os.mkdir("inside")
        os.environ.update(KEPT="kept", DROPPED="dropped")
        with open("output", "w") as output:
            script = """import os, sys
print(sys.argv[1:], *map(os.environ.get, ("SET", "KEPT", "DROPPED")), os.path.basename(os.getcwd()), sys.stdin.read())
sys.exit(3)"""
            kept = ["KEPT", "SYSTEMROOT", "PATH"]
            options = dict(cwd="inside", env={"SET": "set"}, keep=kept, fds={1: output, 0: None})
            child = self.spawn(sys.executable, "-c", script, 'a "b"', "", held=True, **options)
        self.assertRaises(gjc.Timeout, child.wait, 0.05)
        child.release()
        child.wait()
        self.assertEqual(
            (child.exit_status(), Path("output").read_text()), (3, """['a "b"', ''] set kept None inside \n""")
        )
        self.assertFalse(child.signal(signal.SIGTERM))
        self.assertRaises(gjc.NotFound, gjc.spawn, ["no-such-program"])
        self.assertRaises(TypeError, gjc.spawn, "true")

    def test_a_program_runs_under_another_name(self):
        child = self.spawn("name", *SLEEP[1:], program=SLEEP[0])
        self.assertEqual(child.inspect()["arguments"][0], "name")

    def test_one_thread_signals_while_another_waits(self):
        child = self.spawn(*SLEEP)
        self.assert_is_a_wait(child.wait, child.wait_async)
        self.assertEqual(child.inspect()["arguments"], SLEEP)
        self.soon(child.signal, SIGKILL)
        child.wait()
        self.assertEqual((child.exit_status(), child.verdict().state), (-SIGKILL, "exited"))
        sleep_until_readable(child.fileno())
        self.assertEqual(child.watch(tag="child").next(20), "child")

    def test_tables(self):
        child = self.spawn(*SLEEP)
        table = gjc.processes()
        self.assertEqual([row["pid"] for row in table.children(os.getpid())], [child.pid])
        self.assertEqual([gjc.Process(row["identity"]).pid for row in table.descendants(os.getpid())], [child.pid])
        self.assertEqual(gjc.ancestors(child.pid)[0]["pid"], os.getpid())
        self.assertEqual(gjc.find_ancestor(os.path.realpath(sys.executable), child.pid).pid, os.getpid())

    def test_a_contained_group_is_stopped_whole(self):
        group = self.spawn(sys.executable, "-c", f"import subprocess; subprocess.Popen({SLEEP})", contained=True)
        while group.pid in [row["pid"] for row in group.members()]:
            time.sleep(0.01)
        self.assertRaises(gjc.Timeout, group.wait, 0.1)
        self.assertTrue(group.members())
        self.assertTrue(asyncio.run(group.stop_async()).paths("terminated"))
        self.assertEqual(group.members(), [])

    @not_on_windows("way to ignore a stop")
    def test_a_stop_can_be_interrupted_and_repeated(self):
        stubborn, other = gjc.Process(self.start(IGNORES_TERM).pid), self.spawn(*SLEEP)
        self.assert_interruptible(lambda: stubborn.stop(grace=None))
        self.assert_cancellable(lambda: stubborn.stop_async(grace=None))
        self.assertEqual(stubborn.verdict().state, "alive")
        self.assertEqual(gjc.stop([stubborn, other], grace=0.2).paths("killed")[0], str(stubborn.pid))
        self.assertEqual((other.verdict().state, gjc.stop([])), ("exited", []))

    def test_a_thousand_tasks_wait_for_processes(self):
        children = [self.spawn(*SLEEP) for _ in range(10)]

        async def main():
            waiting = asyncio.gather(*(child.wait_async() for child in children * 100))
            await asyncio.sleep(0.05)
            await gjc.stop_async(children)
            await waiting

        with few_descriptors():
            asyncio.run(main())
        self.assertEqual({child.exit_status() for child in children}, {-signal.SIGTERM})


@only_on("linux", "managed owners, which only Linux has")
class Owners(Case):
    def setUp(self):
        super().setUp()
        self.variables = {
            "GJC_TMUX_OWNER_STATE_DIR": os.getcwd(),
            "GJC_COORDINATOR_SESSION_ID": "session",
            "GJC_TMUX_OWNER_GENERATION": "generation",
            "GJC_MANAGED_OWNER_RUN_ID": "run",
            "GJC_MANAGED_OWNER_INCARNATION": "incarnation",
        }

    def test_a_supervisor_records_an_abort(self):
        with gjc.Supervisor(["sh", "-c", "ulimit -c 0; kill -ABRT $$"], variables=self.variables, schema=3) as owner:
            self.assertEqual(asyncio.run(owner.wait_async()), 134)
            self.assertIn(owner.token, owner.receipt)
            child = owner.child
        self.assertRaises(gjc.WrongState, child.verdict)

    def test_admission(self):
        self.assertEqual(output_of("print(gjc.Admission().kind)"), "fresh\n")
        with gjc.Supervisor(["sleep", "100"], variables=self.variables) as owner:
            self.addCleanup(gjc.Process(owner.child.identity).signal, SIGKILL)
            self.assert_is_a_wait(owner.wait, owner.wait_async)
            admission = gjc.Admission({**self.variables, "GJC_MANAGED_OWNER_CHILD_TOKEN": owner.token})
            self.assertEqual(admission.kind, "supervised")
            admission.block("refused")
            self.assertEqual((admission.kind, admission.reason, admission.handoff_error), ("blocked", "refused", None))
            self.assertTrue(admission.message and os.path.exists(admission.to_dict()["handoff"]))
            owner.terminate()
            self.assertEqual((owner.wait(), owner.receipt), (128 + signal.SIGTERM, None))
