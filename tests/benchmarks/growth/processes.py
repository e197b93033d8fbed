"""Starts families of idle processes. Each waits on a pipe, so it ends with the benchmark and needs no signal."""

import os
import subprocess
import sys
from contextlib import suppress
from ctypes import CDLL, c_ulong
from pathlib import Path

import gjc
from trial import Trial

PR_SET_CHILD_SUBREAPER = 36

# Each script gets a count as $1 and itself as $0, and prints pids once all of its processes are there.
SIBLINGS = 'exec 3<&0; for _ in $(seq "$1"); do cat <&3 & pids="$pids $!"; done; echo $pids; wait'
CHAIN = 'if [ "$1" -gt 1 ]; then sh -c "$0" "$0" $(($1 - 1)); else echo $$; read -r _; fi; exit'
ALONE = "echo $$; read -r _"

_roots: list["subprocess.Popen[str]"] = []


def identity(pid: int) -> str:
    return str(gjc.observe(pid)["identity"])


def _start(script: str, count: int, *arguments: str) -> None:
    """Writes the files "root" and "leaves" with identities, and "leaf-pid"."""
    # Orphans then come to this process, which reaps them.
    if CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, c_ulong(1)) != 0:
        sys.exit("cannot become a subreaper")
    command = ["sh", "-c", script, script, str(count), *arguments]
    root = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    _roots.append(root)
    assert root.stdout
    leaves = root.stdout.readline().split()
    Path("root").write_text(identity(root.pid))
    Path("leaves").write_text(" ".join(identity(int(pid)) for pid in leaves))
    Path("leaf-pid").write_text(leaves[-1])


def siblings(trial: Trial) -> None:
    _start(SIBLINGS, trial.size)


def chain(trial: Trial) -> None:
    _start(CHAIN, trial.size)


def one(trial: Trial) -> None:
    _start(ALONE, 1)


def one_with_arguments(trial: Trial) -> None:
    _start(ALONE, 1, *trial.names("{}"))


def end_all(trial: Trial) -> None:
    while _roots:
        _roots.pop().communicate()
    with suppress(ChildProcessError):
        while True:
            os.wait()
