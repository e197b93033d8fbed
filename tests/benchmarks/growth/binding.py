"""Times operations of the Python package. One that should not grow at all is repeated, to be long enough to time."""

import asyncio
import sys
from pathlib import Path

import gjc
from trial import Trial

REPEATS = 100


def lock(trial: Trial) -> None:
    with trial.timing(f"Python: `Lock`, `Lock.acquire`, `Lock.recovered`, `Lock.release`, {REPEATS} times"):
        for _ in range(REPEATS):
            with gjc.Lock("directory/a.lock") as held:
                if held.recovered:
                    sys.exit("a free lock was recovered")


def nested_lock(trial: Trial) -> None:
    held = gjc.Lock("a.lock")
    with trial.timing("Python: `Lock.acquire`, `Lock.release`"):
        for operation in [held.acquire] * trial.size + [held.release] * trial.size:
            operation()


def waiting_tasks(trial: Trial) -> None:
    shared = gjc.Lock("a.lock")

    async def take_turn() -> None:
        async with shared.acquire_async():
            await asyncio.sleep(0)

    async def take_turns() -> None:
        await asyncio.gather(*(take_turn() for _ in range(trial.size)))

    with trial.timing("Python: `Lock.acquire_async` in each"):
        asyncio.run(take_turns())


def identify_and_unlink(trial: Trial) -> None:
    with trial.timing("Python: `FileIdentity`"):
        identity = gjc.FileIdentity("directory/file")
    with trial.timing("Python: `FileIdentity.unlink`, `FileIdentity.close`"), identity:
        identity.unlink("directory/file")


def observe(trial: Trial) -> None:
    pid = int(Path("leaf-pid").read_text())
    with trial.timing(f"Python: `observe`, {REPEATS} times"):
        if any(gjc.observe(pid)["status"] != "present" for _ in range(REPEATS)):
            sys.exit("a running process was not observed")


def catalog(trial: Trial) -> None:
    with trial.timing("Python: `Catalog`"):
        skills = gjc.Catalog()
    for query, which in ("", "all"), ("measures depth", "all of a query"):
        with trial.timing(f"Python: `Catalog.pages`, {which}"):
            found = sum(len(page["candidates"]) for page in skills.pages(query))
        if found != trial.size:
            sys.exit(f"{found} of {trial.size} skills were found")
    with trial.timing("Python: `Catalog.close`"):
        skills.close()
