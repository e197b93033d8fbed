import asyncio
import os
import time
from functools import partial

import gjc
from support import Case, few_descriptors, output_of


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
