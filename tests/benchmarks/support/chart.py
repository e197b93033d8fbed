"""Prints docs/benchmarks.svg, the chart of headline ratios, from the tables in docs/benchmarks.md."""

import math
from pathlib import Path

# The label, and where the ratio stands: the start of a heading, of a row's name and of its peer's.
BARS = [
    ("scan 1,000 skills; pi's loader", "Discovery of 1000 skills", "scan", "pi's loader"),
    ("open a store, put, close; SQLite", "Store on ext4: 100 records of 115", "open, put, close", "SQLite"),
    ("lock from Python; filelock", "The Python package", "lock:", "filelock"),
    ("kernel-mode lock; liblockfile", "Locks on ext4", "kernel mode: acquire", "liblockfile"),
    ("lock from Node, reused handle; proper-lockfile", "The npm package", "lock:", "proper-lockfile"),
    ("observe a process; libproc2", "Processes", "observe one pid", "libproc2"),
    ("lock, reused handle; liblockfile", "Locks on ext4", "acquire + release, reused", "liblockfile"),
    ("send and receive a message; SQLite", "Mailbox on ext4: messages", "send, receive", "SQLite"),
    ("lock, new handle; liblockfile", "Locks on ext4", "open + acquire", "liblockfile"),
    ("put in an open store; SQLite", "Store on ext4: 100 records of 115", "durable put", "SQLite"),
    ("wake a waiter; flock(2)", "Locks on ext4", "release to the waiter", "blocking flock"),
]
ROW_HEIGHT = 26
TOP = 56
X_OF_EQUAL = 570
PIXELS_PER_DOUBLING = 62


def find_ratio(page: str, heading: str, name: str, peer: str) -> float:
    table = page.split("\n### " + heading, 1)[1].split("\n#", 1)[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines() if line.startswith("|")]
    operation = ""
    for row in rows[2:]:
        operation = operation if row[0] == "the same" else row[0]
        if operation.startswith(name) and row[2].startswith(peer):
            return float(row[4])
    raise LookupError(f"no row '{name}' beside {peer} under '{heading}'")


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def main() -> None:
    page = (Path(__file__).parents[3] / "docs/benchmarks.md").read_text(encoding="utf-8")
    bars = sorted((find_ratio(page, *where), label) for label, *where in BARS)
    height = TOP + ROW_HEIGHT * len(bars) + 12
    font = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" {font}>')
    print('<rect width="100%" height="100%" fill="white"/>')
    print(text(12, 22, "start", "libgjc's time divided by the peer's, on a logarithmic scale"))
    print(text(X_OF_EQUAL - 8, TOP - 10, "end", "libgjc is faster"))
    print(text(X_OF_EQUAL + 8, TOP - 10, "start", "the peer is faster"))
    for index, (ratio, label) in enumerate(bars):
        y = TOP + ROW_HEIGHT * index
        end = X_OF_EQUAL + PIXELS_PER_DOUBLING * math.log2(ratio)
        colour, gap, anchor = ("#2b6cb0", -6, "end") if ratio < 1 else ("#c05621", 6, "start")
        left, width = min(end, X_OF_EQUAL), abs(end - X_OF_EQUAL)
        print(text(12, y + 14, "start", label.replace("; ", " vs ")))
        print(f'<rect x="{left:.0f}" y="{y}" width="{width:.0f}" height="18" fill="{colour}"/>')
        print(text(end + gap, y + 14, anchor, f"{ratio:.2f}"))
    print(f'<path d="M{X_OF_EQUAL} {TOP - 22}V{height - 12}" stroke="black"/>\n</svg>')


main()
