"""Finds the subcommands of the programs that have no row."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path


def subcommands() -> Iterator[str]:
    for source in Path(__file__).resolve().parents[3].glob("examples/gjc-*.c"):
        usage = subprocess.check_output([source.stem, "--help"], text=True)
        # If the help has changed its layout, the program itself is reported.
        yield from re.findall(rf"^  ({source.stem} \S+)", usage, re.MULTILINE) or [f"{source.stem} --help"]


def missing(rows: list[str]) -> list[str]:
    timed = set(re.findall(r"`(gjc-\S+ [\w-]+)", " ".join(rows)))
    return sorted(set(subcommands()) - timed)
