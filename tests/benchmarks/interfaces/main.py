"""Each operation in Python. main.c makes the input, and asks for the times."""

from __future__ import annotations

import io
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gjc

VALUE = {"state": "running", "attempt": 3}
TEXT = json.dumps(VALUE, separators=(",", ":"))
PIECE = 4096


def operation_of(name: str, size: int) -> Callable[[], object]:
    data = Path("input").read_bytes() if Path("input").exists() else b""
    value = json.loads(data) if data.startswith((b"[", b"{")) else None
    keys = [f"key-{number}" for number in range(size)]
    store, claims, mailbox, watch = gjc.Store("store"), gjc.Claims("claims"), gjc.Mailbox("mail", "box"), gjc.Watch()
    rules, receipt = gjc.RuleSet(store, "scope", "rules"), gjc.Receipt("ledger", "tool")
    lock = gjc.Lock("lock", kernel=name == "kernel", shared=name == "shared", slots=size if name == "slots" else None)

    def hold() -> None:
        with lock:
            pass

    def transact() -> None:
        with store.transaction("scope", *keys) as transaction:
            for key in keys:
                transaction.put(key, VALUE)

    def hand_on() -> None:
        taken = claims.take("name", value, wait=True)
        claims.release("name", claims.transfer("name", taken.generation, None).generation)

    def mail() -> None:
        mailbox.send(data)
        mailbox.receive().acknowledge()

    def batch() -> None:
        with gjc.Batch(".") as changes:
            for key in keys:
                changes.put(key, TEXT)

    def stream() -> None:
        with gjc.FileWriter("file") as file:
            source = io.BytesIO(data)
            while piece := source.read(PIECE):
                file.write(piece)

    def replace_from() -> None:
        Path("source").write_text(TEXT)
        gjc.replace_from("file", "source")

    def watch_keys() -> None:
        for key in keys:
            store.watch("scope", key, into=watch, tag=key)
        store.put("scope", keys[0], VALUE)
        watch.next()
        for key in keys:
            watch.remove(key)

    def contain() -> None:
        group = gjc.spawn(["sh", "input"], gjc.SpawnOptions(contained=True, held=True))
        shell = gjc.Process(group.pid)
        group.release()
        shell.wait()
        group.stop(grace=1)

    def host() -> None:
        with gjc.Sessions("agent") as sessions:
            sessions.register("new", "work", share=True)
            sessions.heartbeat("new")
            sessions.unregister("new")

    def block() -> None:
        with receipt.install() as install:
            install.set_block("profile", TEXT)
        receipt.uninstall()

    def upgrade() -> None:
        with receipt.install() as install:
            install.add("tree", ".agents")
            install.declare()

    operations: dict[str, Callable[[], object]] = {
        "kernel": hold,
        "shared": hold,
        "slots": hold,
        "transact": transact,
        "commit": lambda: store.commit("scope", value or []),
        "get": lambda: store.get("scope", "key").value,
        "list": lambda: [record.value for record in store.records("scope", after="key")],
        "scopes": store.scopes,
        "rules": lambda: (rules.add("rule"), rules.delete("rule"), rules.drop_tombstones()),
        "merge": lambda: rules.merge(value or {}),
        "hand_on": hand_on,
        "sweep": claims.sweep,
        "mail": mail,
        "mailboxes": lambda: gjc.mailboxes("mail"),
        "batch": batch,
        "stream": stream,
        "replace_from": replace_from,
        "watch": watch_keys,
        "contain": contain,
        "scan": lambda: gjc.Catalog(layouts=["all"], home="home").page(limit=50),
        "validate": lambda: gjc.validate_skills(".agents/skills"),
        "host": host,
        "block": block,
        "upgrade": upgrade,
        "repository": lambda: gjc.find_repository(data),
    }
    return operations[name]


def main() -> None:
    scratch, current = os.getcwd(), ""
    for request in sys.stdin:
        name, size, count = request.split()
        if current != f"{name}-{size}":
            current = f"{name}-{size}"
            os.chdir(f"{scratch}/{current}")
            operation = operation_of(name, int(size))
        start = time.perf_counter_ns()
        for _ in range(int(count)):
            operation()
        print((time.perf_counter_ns() - start) / int(count), flush=True)


if __name__ == "__main__":
    main()
