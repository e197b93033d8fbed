"""Inputs and steps for the commands that change several files or records at once."""

import json
import os
import subprocess
import sys
from ctypes import byref, c_void_p

from inputs import ANY_REVISION, write
from library import NO_WAIT, call, made, sized
from trial import Step, Trial, children_time

TIMED_OUT = 75


def interrupted_batch(trial: Trial) -> None:
    """A child adds the files to a batch, and dies before the commit."""
    if (child := os.fork()) == 0:
        status = 1
        try:
            batch = c_void_p()
            call("batch_begin", "directory", NO_WAIT, None, byref(batch), None)
            for name in trial.names("{}"):
                call("batch_put", batch, name, *sized("x"), 0, None, 0)
            status = 0
        finally:
            os._exit(status)
    if os.waitpid(child, 0)[1] != 0:
        sys.exit("a child could not fill its batch")


def lists(trial: Trial) -> None:
    keys = trial.names("key-{}")
    write("puts", json.dumps([{"key": key, "value": [1]} for key in keys]))
    write("erases", json.dumps([{"key": key, "erase": True} for key in keys]))


def list_of_two(trial: Trial) -> None:
    """Both changes have the value in the file "value"."""
    with open("value") as source:
        value = json.load(source)
    write("changes", json.dumps([{"key": key, "value": value} for key in ("new", "other")]))


def scopes(trial: Trial) -> None:
    with made("store", "store_open", "store") as store:
        for scope in trial.names("scope-{}"):
            call("store_put", store, scope, "key", *sized("[1]"), ANY_REVISION, 0, NO_WAIT, None)


def watch_in_vain(program: str, *operands: str) -> Step:
    def watch(trial: Trial) -> None:
        with trial.timing(f"`{program} watch`", children_time):
            status = subprocess.call([program, "watch", "--quiet", "--timeout", "0", *operands])
        if status != TIMED_OUT:
            sys.exit(f"`{program} watch` ended with status {status}")

    return watch
