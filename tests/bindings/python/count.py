"""Python's part in the contention of all the languages."""

from pathlib import Path

import gjc

lock, counter = gjc.Lock("counter.lock"), Path("counter")
for _ in range(200):
    with lock:
        counter.write_text(str(int(counter.read_text()) + 1))
