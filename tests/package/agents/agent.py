"""drive.py says what an agent does."""

import os
import time

import gjc

log = os.open("log", os.O_WRONLY | os.O_APPEND)
lock, store, results = gjc.Lock("a.lock"), gjc.Store("store"), gjc.Mailbox("mail", "results")


def note(event, detail=""):
    os.write(log, f"{event} {os.getpid()} {detail}\n".encode())


def add_one():
    pause = 0.005
    while True:
        record = store.get("test", "count")
        time.sleep(pause)
        try:
            return store.put("test", "count", record.value + 1, expect=record.revision).value
        except gjc.Conflict:
            pause = 0


for message in gjc.Mailbox("mail", "jobs"):
    with lock:
        note("enter", int(lock.recovered))
        time.sleep(0.002)
        note("leave")
    note("count", add_one())
    results.send(message.data, once=message.data.decode())
    message.acknowledge()
    note("done")
