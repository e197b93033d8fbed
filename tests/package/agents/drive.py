"""Runs one agent in each language against one lock, store and mailbox, kills them, and checks what they did.

Usage, in an empty directory: drive.py LANGUAGE=COMMAND...

For each message of the mailbox "jobs", an agent does this, and it exits when that mailbox is retired and empty:
 1. It holds a.lock, and meanwhile appends "enter PID RECOVERED" and then "leave PID" to the file "log".
 2. Without the lock, it adds 1 to a record by compare-and-swap, and appends "count PID VALUE". Its first try pauses
    after reading, so that another agent gets in between.
 3. It sends the message to "results" with itself as the once key, acknowledges it, and appends "done PID".
"""

import collections
import random
import shlex
import signal
import subprocess
import sys
import time

import gjc

KILLS_INSIDE_LOCK = 3
KILLS_AT_RANDOM = 5
JOBS = 20

commands = {language: shlex.split(command) for language, command in (word.split("=", 1) for word in sys.argv[1:])}
agents, language_of, killed, has_worked = {}, {}, set(), set()
jobs_done, died_inside, died_anywhere = (collections.Counter() for _ in range(3))
counts = []
holder = None


def start(language):
    agents[language] = subprocess.Popen(commands[language])
    language_of[agents[language].pid] = language


def kill(language):
    agents[language].kill()
    assert agents[language].wait() == -signal.SIGKILL, f"the {language} agent failed"
    killed.add(agents[language].pid)
    start(language)


def check_line(event, pid, number=None):
    global holder
    if event == "enter":
        if holder is not None:
            assert holder in killed, f"{language_of[pid]} entered while {language_of[holder]} held the lock"
            assert number == 1, f"{language_of[pid]} was not told that the last holder died"
            died_inside[language_of[holder]] += 1
        holder = pid
    elif event == "leave":
        assert holder == pid, f"another agent entered while {language_of[pid]} held the lock"
        holder = None
    elif event == "count":
        counts.append(number)
    else:
        jobs_done[language_of[pid]] += 1
        has_worked.add(pid)


def check_log(log, unfinished=bytearray()):
    unfinished += log.read()
    *lines, unfinished[:] = unfinished.split(b"\n")
    for event, *numbers in map(bytes.split, map(bytes, lines)):
        check_line(event.decode(), *map(int, numbers))


def is_enough(language):
    return (
        died_inside[language] >= KILLS_INSIDE_LOCK
        and died_anywhere[language] >= KILLS_AT_RANDOM
        and jobs_done[language] >= JOBS
    )


def drive(log):
    jobs, sent, deadline = gjc.Mailbox("mail", "jobs"), 0, time.monotonic() + 240
    while not all(map(is_enough, commands)):
        assert time.monotonic() < deadline, f"too little progress: {jobs_done}, {died_inside}, {died_anywhere}"
        while sent < len(killed) + sum(jobs_done.values()) + 20:
            sent += 1
            jobs.send(str(sent))
        time.sleep(random.uniform(0, 0.005))
        check_log(log)
        for language, agent in agents.items():
            assert agent.poll() is None, f"the {language} agent failed"
            if agent.pid not in has_worked:
                continue
            if agent.pid == holder and died_inside[language] < KILLS_INSIDE_LOCK:
                kill(language)
            elif random.random() < 0.03:
                died_anywhere[language] += 1
                kill(language)
    jobs.retire()
    for language, agent in agents.items():
        assert agent.wait(120) == 0, f"the {language} agent failed"
    check_log(log)
    return sent


def main():
    gjc.Store("store").put("test", "count", 0)
    open("log", "x").close()
    try:
        for language in commands:
            start(language)
        with open("log", "rb") as log:
            sent = drive(log)
    finally:
        for agent in agents.values():
            agent.kill()

    results, answers = gjc.Mailbox("mail", "results"), []
    results.retire()
    for message in results:
        answers.append(int(message.data))
        message.acknowledge()
    assert sorted(answers) == list(range(1, sent + 1)), "a job was lost, or answered twice"
    total = gjc.Store("store").get("test", "count").value
    assert len(set(counts)) == len(counts) and max(counts) <= total, "an update of the record was lost"
    assert sent <= len(counts) <= total <= sent + len(killed), (sent, len(counts), total, len(killed))
    print(f"{', '.join(commands)}: {sent} jobs, {len(killed)} kills, {sum(died_inside.values())} inside the lock")


main()
