"""Times the installed package. binding/binding.c starts it, times the same operations in C, and prints the rows."""

from __future__ import annotations

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module

import gjc

VALUE = {"state": "running", "attempt": 3}
TEXT = b'{"state":"running","attempt":3}'
ROUNDS = 21
ROUND_NS = 10e6

# Gives the nanoseconds of one call, from so many calls.
Timer = Callable[[int], float]


def in_python(operation: Callable[[], object]) -> Timer:
    def timer(count: int) -> float:
        start = time.perf_counter_ns()
        for _ in range(count):
            operation()
        return (time.perf_counter_ns() - start) / count

    return timer


def in_loop(loop: asyncio.AbstractEventLoop, operation: Callable[[], Awaitable[object]]) -> Timer:
    async def repeat(count: int) -> float:
        start = time.perf_counter_ns()
        for _ in range(count):
            await operation()
        return (time.perf_counter_ns() - start) / count

    return lambda count: loop.run_until_complete(repeat(count))


def in_c(name: str) -> Timer:
    def timer(count: int) -> float:
        print("time", name, count, sep="\t", flush=True)
        return float(input())

    return timer


def medians(*timers: Timer) -> list[float]:
    """They take turns, so that a drift of the machine touches all alike."""
    count = max(int(ROUND_NS / max(min(timer(1) for _ in range(3)) for timer in timers)), 1)
    return [statistics.median(times) for times in zip(*([timer(count) for timer in timers] for _ in range(ROUNDS)))]


def row(what: str, ours: float, peer: str, theirs: float, most: float) -> None:
    print("row", what, ours, peer, theirs, most, sep="\t", flush=True)


def beside_c(what: str, name: str, timer: Timer, spare_ns: float) -> None:
    ours, theirs = medians(timer, in_c(name))
    row(what, ours, "C", theirs, max(1.3, 1 + spare_ns / theirs))


def time_locks() -> None:
    filelock = import_module("filelock")
    theirs = filelock.FileLock("filelock.lock")

    def hold(lock: gjc.Lock) -> None:
        with lock:
            pass

    for what, name, kernel, most in ("lock", "lock_file", False, 1 / 2.5), ("kernel lock", "lock_kernel", True, 1 / 6):
        timer = in_python(partial(hold, gjc.Lock(name, kernel=kernel)))
        ours, peer = medians(timer, in_python(partial(hold, theirs)))
        row(f"{what}: acquire + release", ours, f"filelock {filelock.__version__}", peer, most)
        beside_c(f"{what}: acquire + release", name, timer, 2 * 3000)


def time_calls() -> None:
    store, claims, mailbox = gjc.Store("store"), gjc.Claims("claims"), gjc.Mailbox("mail", "python")
    root, identity = gjc.Root("."), gjc.observe(os.getppid())["identity"]
    catalog = gjc.Catalog(enabled=False, bundled=[gjc.BundledSkill("tea", "Makes tea.")])

    def transact() -> None:
        with store.transaction("scope", "key") as transaction:
            transaction.put("key", VALUE)

    def mail() -> None:
        mailbox.send(TEXT)
        mailbox.receive().acknowledge()

    # Each of an operation's calls may take 3 µs more.
    operations: list[tuple[str, str, Callable[[], object], int]] = [
        ("store: put", "put", lambda: store.put("scope", "key", VALUE), 1),
        ("store: get and parse", "get", lambda: store.get("scope", "key").value, 1),
        ("store: begin + put + commit", "transact", transact, 3),
        ("claim: take + release", "claim", lambda: claims.release("name", claims.take("name").generation), 2),
        ("mailbox: send + receive + acknowledge", "mail", mail, 3),
        ("durable replace", "replace", lambda: gjc.replace("file", TEXT), 1),
        ("read beneath a root", "read_file", lambda: root.read("file", 1000), 1),
        ("identify a file", "identify", lambda: gjc.FileIdentity("file"), 1),
        ("observe a process", "observe", partial(gjc.observe, os.getppid()), 1),
        ("check an identity", "check", lambda: gjc.check(identity), 1),
        ("find a skill", "find", lambda: catalog.find("tea"), 1),
    ]
    for what, name, operation, calls in operations:
        beside_c(what, name, in_python(operation), calls * 3000)


def time_tasks() -> None:
    loop, lock = asyncio.new_event_loop(), gjc.Lock("async.lock")
    store, mailbox = gjc.Store("store"), gjc.Mailbox("mail", "python")

    async def hold() -> None:
        async with lock.acquire_async():
            await asyncio.sleep(0) if waiters else None

    async def mail() -> None:
        await mailbox.send_async(TEXT)
        await (await mailbox.receive_async()).acknowledge_async()

    async def contend(count: int) -> None:
        await asyncio.gather(*(hold() for _ in range(count)))

    waiters = False
    beside_c("asyncio lock: acquire + release", "lock_file", in_loop(loop, hold), 50_000)
    beside_c("asyncio store: put", "put", in_loop(loop, lambda: store.put_async("scope", "key", VALUE)), 50_000)
    beside_c("asyncio mailbox: send + receive + acknowledge", "mail", in_loop(loop, mail), 3 * 50_000)
    waiters = True
    many, few = medians(in_loop(loop, partial(contend, 1000)), in_loop(loop, partial(contend, 100)))
    row("asyncio lock: 1,000 waiters", many, "100 waiters", few, 15)
    loop.close()


def time_import() -> None:
    def start(script: str) -> Timer:
        return in_python(lambda: subprocess.run([sys.executable, "-c", script], check=True))

    scripts = "import gjc", "import gjc; gjc.Lock", "import gjc; gjc.Store"
    empty, *times = medians(start("pass"), *map(start, scripts))
    for script, ours in zip(scripts, times):
        row(f"`{script}`", ours, "an empty program", empty, 1 + 10e6 / empty if script == scripts[0] else 0)


def time_skills(directory: str) -> None:
    shutil.copytree(directory, "project/.pi/skills")
    os.mkdir("project/.git")
    os.mkdir("home")

    def scan() -> list[tuple[str, str, str]]:
        catalog = gjc.Catalog(layouts=["pi"], directory="project", home="home")
        return [(skill.name, skill.description, skill.path) for skill in catalog]

    [ours] = medians(in_python(scan))
    command = ["node", os.path.join(os.environ["GJC_SOURCE"], "tests/benchmarks/skills/pi.mjs")]
    environment = {**os.environ, "HOME": os.path.abspath("home")}
    theirs, count = map(int, subprocess.check_output(command, cwd="project", env=environment).split())
    row(f"scan {len(scan())} skills into objects", ours, f"pi's loader, warmed up, {count} skills", theirs, 0.1)


if __name__ == "__main__":
    time_locks()
    time_calls()
    time_tasks()
    time_import()
    if "GJC_SKILLS" in os.environ and "GJC_PI_PACKAGE" in os.environ:
        time_skills(os.environ["GJC_SKILLS"])
    else:
        print("Skills are not timed: GJC_SKILLS must name a directory of them, and GJC_PI_PACKAGE pi.", file=sys.stderr)
