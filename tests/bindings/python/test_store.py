import asyncio
import glob
import math
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gjc
from support import Case, few_descriptors, not_on_windows, output_of

HOLD_KEY = 'held = gjc.Store("store").transaction("scope", "key").__enter__()'


class Store(Case):
    def setUp(self):
        super().setUp()
        self.store = gjc.Store("store")

    def add_one(self, key="count"):
        with self.store.transaction("scope", key) as transaction:
            transaction.put(key, transaction.get(key, 0) + 1)

    def test_values_come_back_as_they_were(self):
        for value in None, False, 0, "", 2**62, 0.1, "é\U0001f600", "a\0ff", [1, [{}]], {"a": {"b": None}}:
            written = self.store.put("scope", "ké/y", value)
            read = pickle.loads(pickle.dumps(self.store.get("scope", "ké/y")))
            self.assertEqual((read.key, read.value, type(read.value)), ("ké/y", value, type(value)))
            self.assertEqual((read.revision, read.lineage, read.value), (written.revision, written.lineage, value))

    def test_bad_arguments_change_nothing(self):
        for value, error in (math.nan, ValueError), (b"bytes", TypeError), ("\udc80", ValueError), ({1}, TypeError):
            self.assertRaises(error, self.store.put, "scope", "key", value)
        self.assertRaises(ValueError, self.store.put, "scope", "key\0more", 1)
        self.assertRaises(TypeError, self.store.put, "scope", 7, 1)
        self.assertRaises(TypeError, self.store.put, None, "key", 1)
        self.assertRaises(TypeError, gjc.Store, "store", grow_only="deny")
        self.assertRaises(gjc.NotFound, self.store.get, "scope", "key")

    def test_expected_revisions(self):
        revision = self.store.put("scope", "key", 1, expect=0).revision
        for wrong in 0, revision + 1, revision + 2**64:
            with self.assertRaises((gjc.Conflict, gjc.Invalid)):
                self.store.put("scope", "key", 2, expect=wrong)
        with self.assertRaises(gjc.Conflict) as caught:
            self.store.erase("scope", "key", expect=revision + 1)
        self.assertEqual(int(caught.exception.details["rev"]), revision)
        self.assertEqual([self.store.erase("scope", "key"), self.store.erase("scope", "key")], [True, False])

    def test_a_transaction_is_all_or_nothing(self):
        self.store.put("scope", "old", 1)
        transaction = self.store.transaction("scope", "old", ("other", "new"))
        with self.assertRaises(ValueError), transaction:
            transaction.erase("old")
            transaction.put("unlisted", 1)
        self.assertRaises(gjc.WrongState, transaction.get, "old")
        with transaction:
            self.assertIsNone(transaction.record(("other", "new")))
            transaction.put(("other", "new"), transaction.get("old"))
            transaction.erase("old")
            transaction.commit()
            self.assertEqual(transaction.record(("other", "new")).revision, self.store.get("other", "new").revision)
        self.assertEqual(self.store.scopes(), ["other"])

    def test_a_failure_that_is_kept_holds_no_lock(self):
        try:
            with self.store.transaction("scope", "key") as transaction:
                transaction.put("key", "x" * 2**24)
        except gjc.LimitExceeded as error:
            self.store.put("scope", "key", str(error), timeout=0)
        self.assertTrue(self.store.get("scope", "key").value)

    def test_a_timeout_bounds_the_commit(self):
        with self.assertRaises(gjc.Timeout), self.store.transaction("scope", "key", timeout=0.1) as transaction:
            transaction.put("key", 1)
            threading.Event().wait(0.15)
        with self.store.transaction("scope", "key") as transaction:
            transaction.put("key", 1)
            threading.Event().wait(0.1)

    def test_lists_of_changes_and_whole_scopes(self):
        results = self.store.commit("scope", [{"key": f"{n:03}", "value": n} for n in range(120)])
        self.assertEqual(results[7]["key"], "007")
        self.assertRaises(gjc.Conflict, self.store.commit, "scope", [{"key": "000", "erase": True, "expect": 0}])
        self.assertEqual([record.value for record in self.store.records("scope")], list(range(120)))
        self.assertEqual([record.key for record in self.store.records("scope", after="117")], ["118", "119"])
        self.assertEqual(self.store.move_scope("scope", "moved"), 120)
        self.assertEqual(asyncio.run(self.store.erase_scope_async("moved")), 120)
        self.assertEqual(len(self.store.records("moved")), 0)

    def test_damage_is_named_and_repaired(self):
        self.store.put("scope", "bad", "a marker")
        self.store.put("scope", "good", 1)
        for path in map(Path, glob.glob("store/**", recursive=True)):
            if path.is_file() and b"a marker" in path.read_bytes():
                path.write_bytes(path.read_bytes().replace(b"a marker", b"a market"))
        self.assertRaises(gjc.Corrupt, self.store.get, "scope", "bad")
        listing = self.store.records("scope", salvage=True)
        self.assertEqual(([r.key for r in listing], [d["key"] for d in listing.damaged]), (["good"], ["bad"]))
        self.assertEqual(len(self.store.repair("scope").paths("set_aside")), 1)

    def test_restricted_lists_hold_in_every_thread(self):
        store = gjc.Store("store", grow_only=["deny"])
        store.put("scope", "key", {"deny": ["a"]})

        def loosen(number):
            self.assertRaises(gjc.Refused, store.put, "scope", "key", {"deny": []})

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(loosen, range(40)))
        store.put("scope", "key", {"deny": []}, operator=True)

    def test_a_merge_does_not_undo_the_deletion_of_a_rule(self):
        ours, theirs = gjc.RuleSet(self.store, "scope", "ours"), gjc.RuleSet(self.store, "scope", "theirs")
        old_copy = ours.add("read")
        theirs.merge(old_copy)
        ours.merge(theirs.delete("read"))
        ours.drop_tombstones()
        self.assertEqual(ours.merge(old_copy)["rules"], [])
        self.assertEqual(ours.quarantine("doubt")["quarantined"], ["doubt"])
        self.assertRaises(gjc.Refused, ours.add, "write")
        asyncio.run(ours.add_async("deny", tightens=True))
        ours.lift("doubt")
        self.assertEqual((ours.get()["rules"], ours.get()["quarantined"]), (["deny"], []))

    def test_each_wait_can_time_out_and_be_interrupted(self):
        self.store.put("scope", "key", 1)
        holder = self.start(HOLD_KEY)
        self.assert_is_a_wait(*(partial(put, "scope", "key", 2) for put in (self.store.put, self.store.put_async)))
        self.assert_is_a_wait(partial(self.store.erase_scope, "scope"), partial(self.store.erase_scope_async, "scope"))
        self.assert_block_waits(lambda timeout: self.store.transaction("scope", "key", timeout=timeout))
        self.soon(holder.kill)
        self.add_one("key")
        self.assertEqual(self.store.get("scope", "key").value, 2)

    def test_ctrl_c_at_any_moment_leaves_no_key_locked(self):
        transaction = self.store.transaction("scope", "key")

        def work():
            with transaction:
                pass

        def check():
            with self.store.transaction("scope", "key", timeout=0):
                pass

        work()
        self.interrupt_at_any_moment(work, check, 1500)

    def test_threads_share_a_store(self):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.add_one, ["count"] * 60))
        self.assertEqual(self.store.get("scope", "count").value, 60)

    def test_a_thousand_tasks_wait_for_a_key_and_hold_up_nothing_else(self):
        holder = self.start(HOLD_KEY)

        async def read():
            async with self.store.transaction("scope", "key") as transaction:
                return transaction.get("key", "absent")

        async def main():
            waiting = asyncio.gather(*(read() for _ in range(1000)))
            await asyncio.gather(*(self.store.put_async("scope", f"other-{n}", n) for n in range(50)))
            self.assertEqual(await asyncio.to_thread(os.getpid), os.getpid())
            self.assertFalse(waiting.done())
            holder.kill()
            self.assertEqual(await waiting, ["absent"] * 1000)

        with few_descriptors():
            asyncio.run(main())

    def test_many_busy_keys_do_not_keep_out_a_free_one(self):
        keys = [str(number) for number in range(20)]

        async def main():
            async with self.store.transaction("scope", *keys):
                waiting = asyncio.gather(*(self.store.put_async("scope", key, 1) for key in keys))
                await asyncio.sleep(0)
                await self.store.put_async("scope", "free", 1)
            await waiting

        asyncio.run(main())
        self.assertEqual(len(self.store.records("scope")), 21)

    def test_a_task_cancelled_at_any_moment_leaves_no_key_locked(self):
        async def hold():
            async with self.store.transaction("scope", "key"):
                await asyncio.sleep(60)

        async def main():
            for turns in range(100):
                task = asyncio.ensure_future(hold())
                for _ in range(turns):
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.wait([task])
                with self.store.transaction("scope", "key", timeout=0):
                    self.assertTrue(task.cancelled())

        asyncio.run(main())

    def test_a_cancelled_task_ends_only_after_its_commit(self):
        transaction, began = self.store.transaction("scope", "key"), threading.Event()
        commit, steps = transaction._commit, []

        def slow_commit():
            began.set()
            threading.Event().wait(0.1)
            commit()
            steps.append("committed")

        async def write():
            async with transaction:
                transaction.put("key", 1)

        async def main():
            task = asyncio.ensure_future(write())
            await asyncio.to_thread(began.wait)
            task.cancel()
            await asyncio.wait([task])
            self.assertEqual(steps, ["committed"])

        transaction._commit = slow_commit
        asyncio.run(main())

    @not_on_windows("fork")
    def test_a_forked_child_has_its_own_workers_and_cannot_commit_for_its_parent(self):
        script = """
            import asyncio, warnings
            warnings.simplefilter("ignore")
            store = gjc.Store("store")
            asyncio.run(store.put_async("scope", "first", 1))
            with store.transaction("scope", "key") as transaction:
                transaction.put("key", "parent")
                if os.fork() == 0:
                    asyncio.run(store.put_async("scope", "second", 2))
                    try:
                        transaction.commit()
                    except gjc.WrongState:
                        print("refused", flush=True)
                    os._exit(0)
                os.wait()
            print([record.value for record in store.records("scope")])"""
        self.assertEqual(output_of(script), "refused\n[1, 'parent', 2]\n")


class Watches(Case):
    def test_tags_are_any_values(self):
        store = gjc.Store("store")
        with store.watch("scope", "a", tag=("any", 1)) as watch:
            store.watch("scope", "b", into=watch, tag="b")
            self.assert_is_a_wait(watch.next, watch.next_async)
            watch.remove("b")
            store.put("scope", "b", 1)
            self.soon(store.put, "scope", "a", 1)
            self.assertEqual(next(iter(watch)), ("any", 1))
        self.assertRaises(gjc.WrongState, watch.next)

    def test_a_timer_that_fires_early_does_not_rob_another_task_of_its_wakeup(self):
        class EarlyLoop(asyncio.SelectorEventLoop):
            """As uvloop, which counts whole milliseconds, but more so."""

            def call_later(self, delay, *arguments, **options):
                return super().call_later(delay * 0.8, *arguments, **options)

        async def main():
            first = asyncio.ensure_future(watch.next_async())
            await asyncio.sleep(0)
            with self.assertRaises(gjc.Timeout):
                await watch.next_async(0.1)
            store.put("scope", "key", 1)
            self.assertEqual(await asyncio.wait_for(first, 10), "tag")

        store, loop = gjc.Store("store"), EarlyLoop()
        self.addCleanup(loop.close)
        with store.watch("scope", tag="tag") as watch:
            loop.run_until_complete(main())

    def test_closing_ends_the_loops_of_others(self):
        watch = gjc.Watch()
        self.soon(watch.close)
        self.assertEqual(list(watch), [])

        async def main():
            async def collect():
                return [tag async for tag in other]

            other = gjc.Watch()
            asyncio.get_running_loop().call_later(0.05, other.close)
            self.assertEqual(await asyncio.gather(collect(), collect()), [[], []])

        asyncio.run(main())
