"""Input just past a limit is refused with a message that names the limit."""

import json
import os

import gjc
from support import Case, write

MIB = 1024 * 1024
LONG = "x" * (64 * 1024 + 1)


class Limits(Case):
    def refuses(self, message, function, *arguments, **options):
        self.assertRaisesRegex(gjc.LimitExceeded, message, function, *arguments, **options)

    def test_the_store_and_rule_sets(self):
        store, keys = gjc.Store("store"), [str(number) for number in range(1001)]
        self.refuses("at most 1000 changes", store.commit, "s", [{"key": key, "value": 1} for key in keys])
        self.refuses("may have 1000 keys", store.transaction("s", *keys).__enter__)
        for key, value, message in (
            ("k", "x" * (16 * MIB - 1), "change 1 is too large.*16 MiB"),
            ("k", json.loads("[" * 257 + "]" * 257), "256 levels"),
            (LONG, 1, "key is longer.*65536"),
        ):
            self.refuses(message, store.commit, "s", [{"key": key, "value": value}])
        rules = gjc.RuleSet(store, "s", "rules")
        self.refuses("rule is longer.*65536", rules.add, LONG)
        entries = [{"rule": key.ljust(65000), "replica": key, "counter": 1} for key in keys[:259]]
        self.refuses("rule set.*16 MiB", rules.merge, {"version": 1, "entries": entries, "dropped": []})
        self.assertEqual(rules.get()["rev"], 0)

    def test_locks_claims_and_mailboxes(self):
        self.assertRaisesRegex(gjc.Invalid, "1 to 1024", gjc.Lock, "a.lock", slots=1025)
        with gjc.Claims("claims") as claims, gjc.Mailbox("mail", "box") as mailbox:
            self.refuses("name is longer.*65536", claims.take, LONG, wait=True)
            self.refuses("reason is longer.*1024", claims.release, "name", claims.take("name").generation, "x" * 1025)
            self.refuses("message is larger.*16 MiB", mailbox.send, bytes(16 * MIB + 1))
            mailbox.configure(most_bytes=5)
            self.refuses("at most 5 bytes", mailbox.send, "123456")

    def test_batches_blocks_and_sessions(self):
        with self.assertRaisesRegex(gjc.LimitExceeded, "4095 bytes"), gjc.Batch(".") as batch:
            batch.put("a/" * 2047 + "aa", "")
        write("large")
        os.truncate("large", 64 * MIB + 1)
        for path, text, message in ("new", "x" * (MIB + 1), "block.*1048576"), ("large", "x", "large.*67108864"):
            with self.assertRaisesRegex(gjc.LimitExceeded, message), gjc.Receipt("ledger", "tool").install() as install:
                install.set_block(path, text)
        os.mkdir("agent")
        with gjc.Sessions("agent") as sessions:
            endpoint = {"url": "ws://localhost:1", "token": "x" * 4096}
            self.refuses("endpoint.*4096 bytes", sessions.register, "id", ".", endpoint=endpoint)
