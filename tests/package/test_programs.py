"""What the programs do in a different way on each system. GJC_PROGRAMS names their directory."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
BYTES = bytes(range(256)) + b"\r\n\n\x1a after"
NAME = "é 한 😀"
STAY = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"


def program(name, *arguments):
    return [os.path.join(os.environ["GJC_PROGRAMS"], name), *map(str, arguments)]


def command(script, *arguments):
    return "--", sys.executable, "-Sc", script, *arguments


class Programs(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gjc-programs-")
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)

    def output(self, *words, status=0, input=b""):
        ended = subprocess.run(program(*words), input=input, capture_output=True, timeout=60)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended.stdout

    def json(self, name, *words):
        return json.loads(self.output(name, "--json", *words))

    def start(self, *words):
        """Gives the program, and the identity of the process whose pid its command prints."""
        null = subprocess.DEVNULL
        started = subprocess.Popen(program(*words), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=null)
        for cleanup in started.wait, started.kill, started.stdin.close, started.stdout.close:
            self.addCleanup(cleanup)
        identity = self.json("gjc-proc", "observe", int(started.stdout.readline()))["identity"]
        self.addCleanup(self.output, "gjc-proc", "stop", identity)
        return started, identity

    def assert_ends(self, identity):
        self.output("gjc-proc", "wait", "--timeout", "30s", identity)

    def is_recovered(self):
        script = "import os; print(os.environ.get('GJC_LOCK_RECOVERED'))"
        return self.output("gjc-lock", "run", "-w", 30, "a.lock", *command(script)).strip() == b"1"

    def test_names_and_bytes_arrive_unchanged(self):
        self.assertEqual(self.output("gjc-file", "publish", NAME, input=BYTES), f"published {NAME}\n".encode())
        self.assertEqual(Path(NAME).read_bytes(), BYTES)
        self.output("gjc-file", "replace", NAME, status=1)
        os.mkdir("batch")
        self.output("gjc-file", "commit", "batch", "--put", f"copy={NAME}")
        self.assertEqual(Path("batch/copy").read_bytes(), BYTES)
        self.output("gjc-mail", "send", "mail", "box", input=BYTES)
        self.assertEqual(self.output("gjc-mail", "receive", "mail", "box"), BYTES)

    def test_a_long_path(self):
        directory = os.path.join(*["d" * 100] * 3)
        self.output("gjc-lock", "run", f"{directory}/a.lock", *command(""))
        self.assertEqual(self.json("gjc-lock", "status", f"{directory}/a.lock")["state"], "free")
        self.output("gjc-lock", "status", f"{directory}/missing/a.lock", status=1)

    def test_a_command_gets_its_arguments_and_variables_and_gives_its_status(self):
        arguments = [NAME, "", 'a "b" \\"', "c\\", "*", "%PATH%"]
        os.environ["GJC_TEST"] = NAME
        script = "import json, os, sys; print(json.dumps([os.environ['GJC_TEST'], *sys.argv[1:]])); sys.exit(3)"
        for words in ("gjc-lock", "run", "a.lock"), ("gjc-claim", "run", "claims", "a"), ("gjc-proc", "run"):
            self.assertEqual(
                json.loads(self.output(*words, *command(script, *arguments), status=3)), [NAME, *arguments]
            )
            self.output(*words, "--", "no-such-program", status=127)
        self.assertFalse(self.is_recovered())

    def test_a_commands_input_and_output_are_bytes(self):
        self.output("gjc-mail", "send", "mail", "box", input=BYTES)
        copy = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read() * 1000)"
        self.assertEqual(self.output("gjc-mail", "receive", "mail", "box", *command(copy)), BYTES * 1000)
        self.output("gjc-file", "replace", "file", *command(copy), input=BYTES)
        self.output("gjc-file", "replace", "file", *command("print(1); raise SystemExit(4)"), status=4)
        self.assertEqual(Path("file").read_bytes(), BYTES * 1000)

    def test_a_command_does_not_go_on_without_the_lock(self):
        wrapper, child = self.start("gjc-lock", "run", "a.lock", *command(STAY))
        self.output("gjc-lock", "run", "-n", "a.lock", *command(""), status=75)
        wrapper.kill()
        wrapper.wait()
        if not IS_WINDOWS:
            self.assertEqual(self.json("gjc-lock", "status", "a.lock")["state"], "held")
            self.output("gjc-proc", "signal", child, "KILL")
        self.assert_ends(child)
        self.assertEqual([self.is_recovered(), self.is_recovered()], [True, False])

    def test_a_command_ends_with_the_program_that_holds_its_claim(self):
        wrapper, child = self.start("gjc-claim", "run", "claims", "a", *command(STAY))
        wrapper.kill()
        self.assert_ends(child)

    def start_with_grandchild(self, ending):
        script = f"import os, subprocess, sys; subprocess.Popen({list(command(STAY)[1:])}); input(); {ending}"
        wrapper, grandchild = self.start("gjc-lock", "run", "a.lock", *command(script))
        wrapper.stdin.write(b"\n")
        wrapper.stdin.flush()
        return wrapper.wait(60), grandchild

    def test_what_a_command_leaves_running_stays(self):
        status, grandchild = self.start_with_grandchild("os._exit(0)")
        self.assertEqual((status, self.is_recovered()), (0, False))
        self.output("gjc-proc", "alive", grandchild)

    @unittest.skipUnless(IS_WINDOWS, "elsewhere they keep the lock")
    def test_a_crashed_commands_children_end_before_the_lock_is_given_up(self):
        status, grandchild = self.start_with_grandchild("os._exit(0xC0000005 - 2**32)")
        self.output("gjc-proc", "alive", grandchild, status=1)
        self.assertEqual((status, self.is_recovered()), (0xC0000005, True))

    def test_a_detached_process(self):
        identity = self.json("gjc-proc", "spawn", *command("import time; time.sleep(100)"))["identity"]
        self.output("gjc-proc", "alive", identity)
        self.output("gjc-proc", "signal", identity, "SIGKILL")
        self.assert_ends(identity)
        self.output("gjc-proc", "run", "--timeout", 100, *command(STAY), status=75)

    def test_text_that_is_held_back(self):
        self.assertEqual(self.output("gjc-store", "put", "-q", "store", "s", NAME, input=b"1"), b"")
        listing = self.json("gjc-store", "list", "--salvage", "store", "s")
        self.assertEqual(([record["key"] for record in listing["records"]], listing["damaged"]), ([NAME], []))
        self.assertIn(b"exited", self.output("gjc-proc", "alive", "-q", self.identity_of_the_dead(), status=1))

    def identity_of_the_dead(self):
        identity = self.json("gjc-proc", "spawn", *command(""))["identity"]
        self.assert_ends(identity)
        return identity

    def test_a_changed_skill_is_noticed(self):
        skill = Path(NAME, "tea/SKILL.md")
        skill.parent.mkdir(parents=True)
        watch = program("gjc-skills", "watch", "--root", NAME, "--timeout", "2s")
        skill.write_text("---\ndescription: Tea.\n---\n")
        with subprocess.Popen(watch, stdout=subprocess.PIPE) as watcher:
            while watcher.poll() is None:
                with skill.open("a") as body:
                    body.write("more\n")
                time.sleep(0.2)
            self.assertEqual(watcher.stdout.readline(), b"changed: tea\n")

    def test_every_path_to_a_worktree_is_one_lease(self):
        os.mkdir(NAME)
        for name in "first", "second":
            self.output("hub", "start", "state", name, "--pid", os.getpid())
        self.output("hub", "lease", "state", "first", NAME)
        other = os.path.abspath(NAME.upper() if IS_WINDOWS else NAME)
        self.output("hub", "lease", "state", "second", other + os.sep, status=75)
        os.rmdir(NAME)
        self.output("hub", "return", "state", "first", f".{os.sep}{NAME}")
        self.assertNotIn(b"worktree/", self.output("hub", "agents", "state"))
