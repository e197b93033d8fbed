#!/usr/bin/env -S python3 -B
"""Prints how each operation's processor time grows with ten times the input. tests/bench sets the variables.

Usage: tests/bench growth [TEXT]. With TEXT, only the dimensions that contain it are timed.
"""

import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

import completeness
import processes
from scenarios import SCENARIOS
from trial import Scenario, Trial

FACTOR = 10
# Caches and sorting take linear work somewhat past FACTOR.
MOST_GROWTH = 15


def measure(scenario: Scenario, size: int, scratch: str) -> dict[str, float]:
    """Runs in a home and a repository of its own, where the search for a project stops."""
    home = tempfile.mkdtemp(dir=scratch)
    Path(home, "project/.git").mkdir(parents=True)
    Path(home, ".gjc/agent").mkdir(parents=True)
    os.chdir(f"{home}/project")
    Path("own-pid").write_text(str(os.getpid()))
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH")}
    os.environ.clear()
    os.environ.update(kept, HOME=home, GJC_CODING_AGENT_DIR=f"{home}/.gjc/agent")
    trial = Trial(size)
    try:
        trial.play(scenario)
    finally:
        processes.end_all(trial)
        os.chdir("/")
    return trial.seconds


def print_rows(scenario: Scenario, scratch: str) -> list[str]:
    sizes = scenario.small, scenario.small * FACTOR
    small, large = (measure(scenario, size, scratch) for size in sizes)
    for operation in small:
        growth = large[operation] / small[operation]
        cells = [operation, scenario.dimension, *(f"{size:,}" for size in sizes)]
        cells += [f"{seconds[operation] * 1000:,.2f} ms" for seconds in (small, large)]
        cells += [f"**{growth:.1f}**" if growth > MOST_GROWTH else f"{growth:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)
    return list(small)


def main(text: str = "") -> None:
    chosen = [scenario for scenario in SCENARIOS if text in scenario.dimension]
    if not chosen:
        sys.exit(f'no dimension contains "{text}"')
    for number in signal.SIGHUP, signal.SIGTERM:
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    # A stop keeps a descriptor for each process that it is given.
    most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))

    print(f"\n### Growth of processor time with {FACTOR} times the input\n")
    print("| Operation | Dimension | Small | Large | Time, small | Time, large | Growth |\n" + "|---" * 7 + "|")
    # Nothing is removed before the end, since ext4 is slow to create files just after many were deleted.
    with tempfile.TemporaryDirectory(prefix="gjc-bench-") as scratch:
        rows = [row for scenario in chosen for row in print_rows(scenario, os.path.realpath(scratch))]
    if not text and (missing := completeness.missing(rows)):
        sys.exit("These have no row: " + ", ".join(missing))


if __name__ == "__main__":
    main(*sys.argv[1:])
