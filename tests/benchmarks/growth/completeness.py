"""Finds the subcommands of the programs, and the operations of gjc.py, that have no row."""

import inspect
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import gjc


def subcommands() -> Iterator[str]:
    for source in Path(gjc.__file__).parent.parent.glob("gjc-*.c"):
        usage = subprocess.check_output([source.stem, "--help"], text=True)
        # If the help has changed its layout, the program itself is reported.
        yield from re.findall(rf"^  ({source.stem} \S+)", usage, re.MULTILINE) or [f"{source.stem} --help"]


def binding_operations() -> Iterator[str]:
    for name, member in vars(gjc).items():
        if name.startswith("_") or inspect.getmodule(member) is not gjc:
            continue
        if not inspect.isclass(member):
            yield name
        elif not issubclass(member, Exception):
            yield name
            yield from (f"{name}.{method}" for method in dir(member) if not method.startswith("_"))


def missing(rows: list[str]) -> list[str]:
    timed = set(re.findall(r"`(gjc-\S+ [\w-]+|[\w.]+)", " ".join(rows)))
    return sorted({*subcommands(), *binding_operations()} - timed)
