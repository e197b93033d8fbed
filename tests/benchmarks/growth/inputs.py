"""Makes inputs of a trial's size in the working directory."""

import hashlib
import json
import os
import sys
from ctypes import c_int64
from pathlib import Path

import gjc
from library import NO_WAIT, call, made, sized
from trial import Step, Trial

ANY_REVISION = c_int64(-1)
RECEIPT_ADOPT = 1
PLUGINS = ".gjc/gjc-plugins"
# Above the kernel's highest, so that no process has it.
DEAD_PID = 5_000_000


def write(path: str, text: str = "x") -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def file(path: str, text: str = "x") -> Step:
    return lambda trial: write(path, text)


def files(pattern: str, text: str = "x") -> Step:
    """One for each number, which takes the place of {} in the path and the text."""

    def make(trial: Trial) -> None:
        for path, content in zip(trial.names(pattern), trial.names(text)):
            write(path, content)

    return make


def words(path: str, pattern: str) -> Step:
    return lambda trial: write(path, " ".join(trial.names(pattern)))


def kibibytes(path: str, head: str = "") -> Step:
    return lambda trial: write(path, head + ("x" * 63 + "\n") * 16 * trial.size)


def value(trial: Trial) -> None:
    members = {name: [len(name) / 7, name] for name in trial.names("member-{}")}
    write("value", json.dumps(members))


def leave_stale(paths: list[str]) -> None:
    """Children take the locks and die: a few each, since a held lock keeps descriptors."""
    for start in range(0, len(paths), 200):
        if (child := os.fork()) == 0:
            status = 1
            try:
                locks = [gjc.Lock(path, timeout=0) for path in paths[start:][:200]]
                for lock in locks:
                    lock.acquire()
                status = 0
            finally:
                os._exit(status)
        if os.waitpid(child, 0)[1] != 0:
            sys.exit("a child could not take its locks")


def stale_lock(trial: Trial) -> None:
    leave_stale(["directory/a.lock"])


def keys(trial: Trial) -> None:
    with made("store", "store_open", "store") as store:
        for key in trial.names("key-{}"):
            call("store_put", store, "scope", key, *sized("[1]"), ANY_REVISION, 0, NO_WAIT, None)


def claims(trial: Trial) -> None:
    """Their owner is the process that was started last."""
    owner = Path("root").read_text()
    with made("claims", "claims_open", "claims") as directory:
        for name in trial.names("name-{}"):
            with made("claim", "claims_take", directory, name, owner, *sized("null"), 0, NO_WAIT):
                pass


def receipts(trial: Trial) -> None:
    for name in trial.names("installed/{}"):
        write(name)
        with made("receipt", "receipt_open", "ledger", name) as receipt:
            call("receipt_begin", receipt, NO_WAIT)
            call("receipt_add", receipt, name, None, RECEIPT_ADOPT)
            call("receipt_commit", receipt)


def write_bundle(directory: str, name: str, tools: list[str]) -> None:
    declared = [
        {"name": tool, "path": f"{tool}.js", "description": "d", "schema": {"type": "object"}} for tool in tools
    ]
    manifest = {"kind": "gajae-code-plugin", "name": name, "version": "1.0.0", "tools": declared}
    write(f"{directory}/gajae-plugin.json", json.dumps(manifest))
    for tool in tools:
        write(f"{directory}/{tool}.js")


def bundles(parent: str) -> Step:
    def make(trial: Trial) -> None:
        for name in trial.names("plugin-{}"):
            write_bundle(f"{parent}/{name}", name, [name])

    return make


def small_bundle(trial: Trial) -> None:
    write_bundle("bundle", "new", ["tool-0"])


def large_bundle(trial: Trial) -> None:
    write_bundle("bundle", "new", trial.names("tool-{}"))


def endpoint(trial: Trial) -> None:
    path = "state/sdk/session-0.json"
    write(path, json.dumps({"version": 1, "sessionId": "session-0", "pid": DEAD_PID}))
    os.utime(path, (1, 1))


def write_index(sessions: list[str]) -> None:
    """An event for each item. Every session has crashed in the working directory, and has endpoint()'s time."""
    here, seen, lines = os.getcwd(), set(), []
    for number, session in enumerate(sessions, 1):
        event = {
            "type": "host_heartbeat" if session in seen else "host_registered",
            "sessionId": session,
            "locator": {"cwd": here, "worktreeRoot": here, "stateRoot": f"{here}/state"},
            "endpointGeneration": 1,
            "pid": DEAD_PID,
            "endpointMtimeMs": 1000,
            "version": 4,
            "indexSeq": number,
            "ts": 1767225600000 + number,
        }
        seen.add(session)
        text = json.dumps(event, separators=(",", ":"), ensure_ascii=False)
        lines.append(f'{text[:-1]},"checksum":"{hashlib.sha256(text.encode()).hexdigest()}"}}\n')
    write(os.environ["GJC_CODING_AGENT_DIR"] + "/sdk/sessions/index.jsonl", "".join(lines))


def sessions(trial: Trial) -> None:
    write_index(trial.names("session-{}"))


def heartbeats(trial: Trial) -> None:
    write_index(trial.names("session-0"))


def launch(trial: Trial) -> None:
    os.environ.update(
        GJC_TMUX_OWNER_STATE_DIR=os.getcwd(),
        GJC_COORDINATOR_SESSION_ID="session",
        GJC_TMUX_OWNER_GENERATION="generation",
        GJC_MANAGED_OWNER_RUN_ID="run",
        GJC_MANAGED_OWNER_INCARNATION="incarnation",
    )


def child_token(trial: Trial) -> None:
    os.environ["GJC_MANAGED_OWNER_CHILD_TOKEN"] = Path("token").read_text()
