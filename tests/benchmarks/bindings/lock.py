"""Prints the median nanoseconds of acquire and release through libgjc and through filelock, and its version."""

import statistics
import time

import filelock
import gjc


def one_round(lock):
    start = time.perf_counter_ns()
    for _ in range(500):
        with lock:
            pass
    return (time.perf_counter_ns() - start) / 500


locks = [gjc.Lock("ours.lock"), filelock.FileLock("python.lock")]
rounds = [[one_round(lock) for lock in locks] for _ in range(41)]
print(*map(statistics.median, zip(*rounds)), f"filelock {filelock.__version__}")
