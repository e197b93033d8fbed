"""Runs a scenario at one size, and keeps the least processor time of each operation in it."""

import json
import math
import os
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Union

RUNS = 3

# A text is a command, which is timed. A function prepares something, and may time parts of itself.
Step = Union[str, Callable[["Trial"], object]]


class Scenario(NamedTuple):
    """`setup` makes the input. `steps` are repeated, so they put back what they use up."""

    dimension: str
    small: int
    setup: Sequence[Step]
    steps: Sequence[Step]


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def expand(word: str) -> list[str]:
    """@FILE stands for the words in a file, and @FILE:MEMBER for a member of the JSON in it."""
    if not word.startswith("@"):
        return [word]
    path, _, member = word[1:].partition(":")
    text = Path(path).read_text()
    return [str(json.loads(text)[member])] if member else text.split()


def run(command: str) -> None:
    """Ends the benchmark unless the command succeeds. It may have <FILE and >FILE, but no shell runs it."""
    streams = {"<": os.devnull, ">": os.devnull}
    arguments = []
    for word in shlex.split(command):
        if word[0] in streams:
            streams[word[0]] = word[1:]
        else:
            arguments += expand(word)
    with open(streams["<"], "rb") as source, open(streams[">"], "wb") as sink:
        result = subprocess.run(arguments, stdin=source, stdout=sink, stderr=subprocess.PIPE, text=True, timeout=120)
    if result.returncode != 0:
        sys.exit(f"`{command}` ended with status {result.returncode}: {result.stderr}")


def untimed(command: str) -> Step:
    return lambda trial: run(command)


def name_of(command: str) -> str:
    """The program, the subcommand and the options that follow it at once."""
    program, subcommand, *rest = command.split()
    options = takewhile(lambda word: word.startswith("--") and word != "--", rest)
    return f"`{' '.join([program, subcommand, *options])}`"


class Trial:
    def __init__(self, size: int) -> None:
        self.size = size
        self.seconds: dict[str, float] = {}

    def names(self, pattern: str) -> list[str]:
        return [pattern.format(number) for number in range(self.size)]

    @contextmanager
    def timing(self, operation: str, clock: Callable[[], float] = time.process_time) -> Iterator[None]:
        start = clock()
        yield
        self.seconds[operation] = min(clock() - start, self.seconds.get(operation, math.inf))

    def play(self, scenario: Scenario) -> None:
        for step in [*scenario.setup, *list(scenario.steps) * RUNS]:
            if callable(step):
                step(self)
            else:
                with self.timing(name_of(step), children_time):
                    run(step)
