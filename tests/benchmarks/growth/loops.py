"""Times loops of one call for each item, which are quadratic if a call looks at all of the items."""

import json
import os
from collections.abc import Sequence
from ctypes import string_at
from pathlib import Path

from inputs import PLUGINS, leave_stale, write
from library import NO_WAIT, call, made, sized
from trial import Step, Trial

FILE_NO_RESUME = 128
REGISTRY_PROJECT = 2


def recover_locks(trial: Trial) -> None:
    paths = trial.names("locks/{}.lock")
    leave_stale(paths)
    with trial.timing("`gjc_lock_acquire` of each"):
        for path in paths:
            with made("lock", "lock_open", path) as lock:
                call("lock_acquire", lock, NO_WAIT)


def break_locks(trial: Trial) -> None:
    paths = trial.names("locks/{}.lock")
    leave_stale(paths)
    with trial.timing("`gjc_lock_break` of each"):
        for path in paths:
            with made("lock_info", "lock_inspect", path) as info:
                call("lock_break", info, 0, NO_WAIT)


def unlink_missing(trial: Trial) -> None:
    paths, stored = trial.names("directory/missing-{}"), []
    for path in paths:
        write(path)
        with made("file_identity", "file_identify", path, 0) as identity:
            with made("string", "file_identity_to_json", identity) as text:
                stored.append(string_at(text).decode())
        os.unlink(path)
    for flags, how in (0, ""), (FILE_NO_RESUME, ", with `GJC_FILE_NO_RESUME`"):
        with trial.timing(f"`gjc_file_unlink` of each by stored identity{how}"):
            for path, record in zip(paths, stored):
                with made("file_identity", "file_identity_from_json", *sized(record)) as identity:
                    call("file_unlink", path, identity, flags, expect="not_found")


def uninstall_all(trial: Trial) -> None:
    with trial.timing("`gjc_receipt_uninstall` of each"):
        for name in trial.names("installed/{}"):
            with made("receipt", "receipt_open", "ledger", name) as receipt:
                with made("report", "receipt_uninstall", receipt, 0, NO_WAIT):
                    pass


def transact(trial: Trial, change: str, calls: Sequence[tuple[object, ...]]) -> None:
    with trial.timing(f"`gjc_registry_transaction_{change}` of each, and the commit"):
        with made("registry_transaction", "registry_begin", None, REGISTRY_PROJECT, 0, NO_WAIT) as transaction:
            for arguments in calls:
                call(f"registry_transaction_{change}", transaction, *arguments)
            call("registry_transaction_commit", transaction, None)


def add_plugins(parent: str) -> Step:
    def add(trial: Trial) -> None:
        for change in "add", "replace":
            transact(trial, change, [(f"{parent}/{name}",) for name in trial.names("plugin-{}")])

    return add


def change_plugins(trial: Trial) -> None:
    for change in "disable", "enable":
        transact(trial, change, [(name, None) for name in trial.names("plugin-{}")])
    entries = json.loads(Path(PLUGINS, "registry.json").read_text())["plugins"]
    transact(trial, "put", [sized(json.dumps({**entry, "enabled": False})) for entry in entries])


def remove_plugins(trial: Trial) -> None:
    transact(trial, "remove", [(name,) for name in trial.names("plugin-{}")])
