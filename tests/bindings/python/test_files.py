import asyncio
import errno
import hashlib
import os
import pickle
import shutil
import sys
from pathlib import Path

import gjc
from gjc._json import py_facts
from support import IS_WINDOWS, Case, not_on_windows, write

# A name that is not Unicode. macOS and Wine refuse those.
ODD = os.fsdecode(b"\xff") if sys.platform == "linux" else "한"


class Files(Case):
    def test_unlink_spares_a_successor(self):
        write("first", "1")
        write("second", "2")
        with gjc.FileIdentity("first") as first, self.assertRaises(gjc.Error) as caught:
            os.rename("first", "old")
            os.rename("second", "first")
            first.unlink("first")
        self.assertEqual(caught.exception.status, "mismatch")
        self.assertRaises(gjc.Error, first.unlink, "first")
        self.assertRaises(ValueError, gjc.FileIdentity, "first\0more")
        self.assertRaises(TypeError, gjc.FileIdentity, 7)
        gjc.FileIdentity(Path("first")).unlink(b"first")
        with self.assertRaises(FileNotFoundError) as caught:
            gjc.FileIdentity("first")
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copy.errno, getattr(copy, "winerror", None)), (errno.ENOENT, 2 if IS_WINDOWS else None))

    def test_an_identity_can_be_stored_and_compared(self):
        write("file", "text")
        identity = pickle.loads(pickle.dumps(gjc.FileIdentity("file")))
        self.assertEqual((identity.size, identity.sha256), (4, hashlib.sha256(b"text").hexdigest()))
        identity.detach("file", "aside")
        self.assertRaises(gjc.NotFound, identity.verify, "file")
        identity.restore("file", "aside")
        self.assertEqual(identity.differences(gjc.FileIdentity("file")), [])
        write("file", "other")
        self.assertIn("sha256", identity.differences(gjc.FileIdentity("file")))

    def test_publish_and_replace(self):
        gjc.publish("file", b"a\0b", mode=0o640)
        self.assertRaises(gjc.Exists, gjc.publish, "file", b"")
        self.assertRaises(OverflowError, gjc.replace, "file", b"", mode=-1)
        self.assertEqual(Path("file").read_bytes(), b"a\0b")
        gjc.replace("file", "é", sync=False)
        self.assertEqual(Path("file").read_bytes(), "é".encode())
        self.assertEqual(os.stat("file").st_mode & 0o777, 0o666 if IS_WINDOWS else 0o640)
        gjc.publish_from("moved", "file")
        write("source", "new")
        gjc.replace_from("moved", "source")
        self.assertEqual((Path("moved").read_text(), os.listdir()), ("new", ["moved"]))

    @not_on_windows("symlinks for every user")
    def test_symlinks_are_followed_or_refused_on_request(self):
        write("moved", "old")
        write("source", "new")
        os.symlink("moved", "link")
        gjc.replace_from("link", "source", follow=True)
        self.assertEqual((Path("moved").read_text(), gjc.sweep(".")), ("new", []))
        self.assertEqual(gjc.Root(".").read("link", 3), b"new")
        self.assertRaises(gjc.Refused, gjc.Root(".", no_symlinks=True).read, "link", 3)

    def test_a_root_confines_reading(self):
        write("root/file", "a\0b")
        with gjc.Root("root") as root:
            self.assertEqual(root.read("file", 3), b"a\0b")
            self.assertEqual(root.read_identified("file", 3)[1].size, 3)
            self.assertRaises(gjc.LimitExceeded, root.read, "file", 2)
            self.assertRaises(gjc.Refused, root.read, "../root/file", 3)

    def test_a_tree_keeps_what_was_added_under_any_name(self):
        write("tree/ours")
        tree = pickle.loads(pickle.dumps(gjc.Tree("tree")))
        write(f"tree/{ODD}")
        self.assertEqual([Path(path).name for path in tree.compare("tree").paths("added")], [ODD])
        self.assertEqual([Path(path).name for path in tree.remove("tree").paths("removed")], ["ours"])
        self.assertEqual(os.listdir("tree"), [ODD])

    def test_a_path_in_a_result_is_the_one_that_python_would_give(self):
        root = os.path.realpath("r" + ODD)
        write(f"{root}/.git/HEAD", "ref: refs/heads/main\n")
        self.assertEqual(gjc.find_repository(root)["root"], root)
        self.assertEqual(py_facts(rb'{"path": "a\u0000ed\u0000a0\u000080"}')["path"], os.fsdecode(b"a\xed\xa0\x80"))

    def test_images(self):
        self.assertEqual(os.path.realpath(gjc.Image().path), os.path.realpath(sys.executable))
        shutil.copy(sys.executable, "program")
        image = pickle.loads(pickle.dumps(gjc.Image("program")))
        self.assertEqual(image.probe(20).state, "present")
        os.unlink("program")
        self.assertEqual(asyncio.run(gjc.Image.from_path("program").probe_async(20)).state, "gone")

    def test_probes_are_remembered_until_the_program_changes(self):
        write("program", "1")
        cache = gjc.ProbeCache("cache", "version", "1", lifetimes=(None, 0))
        with cache.lookup("program") as lookup:
            self.assertEqual((lookup.state, lookup.fact), ("miss", None))
            if not IS_WINDOWS:
                self.assertEqual(os.fstat(lookup.fileno()).st_ino, os.stat("program").st_ino)
            lookup.store({"version": [1, 2]})
        self.assertEqual(cache.lookup("program").fact, {"version": [1, 2]})
        write("program", "22")
        self.assertEqual(cache.lookup("program").reason, "changed")


class Batches(Case):
    def test_all_or_none(self):
        write("old")
        with self.assertRaises(KeyError), gjc.Batch(".") as batch:
            batch.remove("old")
            batch.put("deep/new", b"x")
            raise KeyError
        self.assertEqual([name for name in os.listdir() if not name.startswith(".gjc")], ["old"])
        with gjc.Batch(".") as batch:
            self.assertIsNone(batch.recovered)
            batch.remove("old", expect=gjc.FileIdentity("old"))
            batch.require_absent("never")
            batch.put("new", b"a", absent=True)
            batch.append("b")
        self.assertEqual((Path("new").read_text(), os.path.exists("old")), ("ab", False))

    def test_an_expectation_is_never_dropped(self):
        write("file", "kept")
        closed = gjc.FileIdentity("file")
        closed.close()
        with gjc.Batch(".") as batch:
            self.assertRaises(gjc.WrongState, batch.remove, "file", expect=closed)
            self.assertRaises(TypeError, batch.remove, "file", expect=gjc.Root("."))
        self.assertEqual(Path("file").read_text(), "kept")

    def test_the_wait_can_time_out_and_be_interrupted(self):
        with gjc.Batch("."):
            self.assert_block_waits(lambda timeout: gjc.Batch(".", timeout))

    def test_a_writer_replaces_at_the_end(self):
        async def main():
            async with gjc.FileWriter("file") as writer:
                print("text", file=writer)
                self.assertFalse(os.path.exists("file"))

        asyncio.run(main())
        with self.assertRaises(KeyError), gjc.FileWriter("file") as writer:
            writer.write(b"half")
            raise KeyError
        self.assertEqual(Path("file").read_text(), "text\n")


class Receipts(Case):
    def test_an_uninstall_removes_only_what_was_installed(self):
        receipt = gjc.Receipt("ledger", "tool")
        write("profile", "mine\n")
        with receipt.install() as install:
            install.add("tool")
            install.set_note({"version": 1})
            install.declare()
            write("tool/ours")
            install.set_block("profile", "export A=1\n")
            self.assert_block_waits(receipt.install)
            self.assert_is_a_wait(receipt.uninstall, receipt.uninstall_async)
        self.assertIn("export A=1", Path("profile").read_text())
        self.assertEqual((receipt.note(), receipt.to_dict()["name"]), ({"version": 1}, "tool"))
        self.assertEqual(gjc.receipts("ledger").paths("installed"), ["tool"])
        write("tool/theirs")
        self.assertEqual(len(receipt.verify().paths("added")), 1)
        receipt.uninstall()
        self.assertEqual((os.listdir("tool"), Path("profile").read_text()), (["theirs"], "mine\n"))
