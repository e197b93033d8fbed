import asyncio
import os
import signal
import time
from functools import partial

import gjc
from support import Case, few_descriptors, not_on_windows, output_of


class Claims(Case):
    def setUp(self):
        super().setUp()
        self.claims = gjc.Claims("claims")

    def test_a_claim_from_take_to_release(self):
        claim = self.claims.take("tree", {"port": 1}, confirmed=False)
        self.assertEqual((claim.name, claim.outcome, claim.pid, claim.confirmed), ("tree", "new", os.getpid(), False))
        self.assertEqual((claim.verdict.state, claim.owner), ("alive", gjc.observe(os.getpid())["identity"]))
        self.assertRaises(TypeError, bool, claim.verdict)
        name, generation = gjc.parse_claim_token(claim.token)
        self.claims.confirm(name, generation)
        self.claims.update(name, generation, {"port": 2})
        asyncio.run(self.claims.heartbeat_async(name, generation))
        again = self.claims.take("tree")
        self.assertEqual((again.outcome, again.payload, again.confirmed), ("resumed", {"port": 2}, True))
        self.assertAlmostEqual(again.heartbeat, time.time(), delta=100)
        again.require_same_owner(self.claims.check(name, generation))
        self.assertEqual(output_of('print(gjc.Claims("claims").find_inherited("tr").name)'), "tree\n")
        self.claims.release(name, generation, "done")
        self.assertEqual(self.claims.list(), [])
        [released] = self.claims.list(released=True, salvage=True)
        self.assertEqual((released.released, released.release_reason), (True, "done"))
        self.assertEqual(self.claims.sweep(forget_released=True).paths("forgotten"), ["tree"])
        self.assertEqual(self.claims.repair(), [])

    def test_waiting_for_an_owner_that_dies(self):
        for take in self.claims.take, lambda *a, **k: asyncio.run(self.claims.take_async(*a, **k)):
            owner = self.start('gjc.Claims("claims").take("tree", "theirs")')
            with self.assertRaises(gjc.Conflict) as caught:
                take("tree")
            self.assertEqual(caught.exception.details["name"], "tree")
            self.soon(owner.kill)
            claim = take("tree", wait=True)
            self.assertEqual((claim.outcome, claim.previous.payload), ("recovered", "theirs"))
            self.claims.release("tree", claim.generation)

    def test_the_wait_can_time_out_and_be_interrupted(self):
        self.start('gjc.Claims("claims").take("tree")')
        self.assert_is_a_wait(*(partial(f, "tree", wait=True) for f in (self.claims.take, self.claims.take_async)))

    def test_transfer_is_watched(self):
        heir = self.start("")
        generation = self.claims.take("tree").generation
        with self.claims.watch("tree", tag="tree") as watch:
            claim = self.claims.transfer("tree", generation, gjc.Process(heir.pid).identity)
            self.assertEqual(watch.next(20), "tree")
        self.assertEqual((claim.outcome, self.claims.get("tree").to_dict()["pid"]), ("transferred", heir.pid))

    def test_exclusive_tasks_take_turns(self):
        inside = []

        async def work():
            claim = await self.claims.take_async("tree", wait=True, exclusive=True)
            inside.append(claim.generation)
            await asyncio.sleep(0)
            self.assertEqual(inside.pop(), claim.generation)
            self.assertEqual(inside, [])
            await self.claims.release_async("tree", claim.generation)
            return claim.generation

        async def main():
            return await asyncio.gather(*(work() for _ in range(150)))

        with few_descriptors():
            generations = asyncio.run(main())
        self.assertEqual(generations, sorted(set(generations)))

    def test_a_task_cancelled_at_any_moment_keeps_no_exclusive_claim(self):
        async def main(wait, blocks_loop):
            for turns in range(1, 10):
                task = asyncio.ensure_future(self.claims.take_async("tree", exclusive=True, wait=wait))
                for _ in range(turns):
                    await asyncio.sleep(0)
                time.sleep(0.02 if blocks_loop else 0)
                if not task.cancel():
                    self.claims.release("tree", task.result().generation)
                await asyncio.wait([task])
                claim = self.claims.take("tree", exclusive=True, wait=True, timeout=5)
                self.claims.release("tree", claim.generation)

        for wait in False, True:
            for blocks_loop in False, True:
                asyncio.run(main(wait, blocks_loop))

    def test_a_cancelled_take_releases_a_dead_owners_claim_as_a_sweep_does_and_never_a_resumable_one(self):
        async def cancel(name, exclusive):
            task = asyncio.ensure_future(self.claims.take_async(name, exclusive=exclusive))
            await asyncio.sleep(0)
            while self.claims.get(name).pid != os.getpid():
                time.sleep(0.005)
            task.cancel()
            await asyncio.wait([task])

        output_of('gjc.Claims("claims").take("a"), gjc.Claims("claims").take("b")')
        asyncio.run(cancel("a", exclusive=True))
        self.assertEqual(
            self.claims.take("a", exclusive=True, wait=True, timeout=5).previous.release_reason, "owner_exited"
        )
        asyncio.run(cancel("b", exclusive=False))
        self.assertFalse(self.claims.get("b").released)

    @not_on_windows("fork")
    def test_a_child_keeps_a_passed_lock_also_after_a_wait(self):
        script = """
            import asyncio, subprocess, threading, time
            claims = gjc.Claims("claims")
            first = claims.take("tree", exclusive=True)
            timer = threading.Timer(0.2, claims.release, ("tree", first.generation))
            timer.start()
            options = dict(wait=True, exclusive=True, kernel_lock=True, pass_lock=True)
            {take}
            timer.join()
            null = subprocess.DEVNULL
            {start}
            print(pid)"""
        fork = "pid = os.fork() or os.closerange(0, 3) or time.sleep(60) or os._exit(0)"
        popen = "pid = subprocess.Popen(['sleep', '60'], close_fds=False, stdout=null, stderr=null).pid"
        spawn = "pid = gjc.spawn(['sleep', '60'], gjc.SpawnOptions(fds={1: None, 2: None})).pid"
        blocking, awaited = 'claims.take("tree", **options)', 'asyncio.run(claims.take_async("tree", **options))'
        for take, start in (blocking, fork), (awaited, fork), (blocking, popen):
            child = gjc.Process(int(output_of(script.format(take=take, start=start)).split()[-1]))
            self.addCleanup(child.signal, signal.SIGKILL)
            self.assertEqual(tuple(self.claims.get("tree").verdict), ("alive", "kernel_lock_passed_on"))
            child.stop()
        child = gjc.Process(int(output_of(script.format(take=blocking, start=spawn))))
        self.addCleanup(child.signal, signal.SIGKILL)
        self.claims.take("tree", wait=True, timeout=20)
        options = dict(wait=True, exclusive=True, kernel_lock=True, pass_lock=True)
        self.assert_is_a_wait(*(partial(f, "tree", **options) for f in (self.claims.take, self.claims.take_async)))
