"""Inputs and steps for mailboxes."""

import uuid
from ctypes import c_void_p

from library import NO_WAIT, call, made, sized
from trial import Trial, children_time, run


def send(mailbox: c_void_p) -> None:
    call("mailbox_send", mailbox, *sized("x" * 200), None, 0, NO_WAIT, None)


def messages(trial: Trial) -> None:
    with made("mailbox", "mailbox_open", "mail", "box") as mailbox:
        for _ in range(trial.size):
            send(mailbox)


def mailboxes(trial: Trial) -> None:
    for name in trial.names("box-{}"):
        with made("mailbox", "mailbox_open", "mail", name) as mailbox:
            send(mailbox)


def send_once(trial: Trial) -> None:
    """A key that was used before would send nothing."""
    with trial.timing("`gjc-mail send --once`", children_time):
        run(f"gjc-mail send --once {uuid.uuid4()} mail box <content")


def receive_all(trial: Trial) -> None:
    """The oldest message stays held meanwhile."""
    with made("mailbox", "mailbox_open", "mail", "box") as mailbox:
        with made("message", "mailbox_receive", mailbox, NO_WAIT) as oldest:
            with trial.timing("`gjc_mailbox_receive` and `gjc_message_acknowledge` of each"):
                for _ in range(trial.size - 1):
                    with made("message", "mailbox_receive", mailbox, NO_WAIT) as message:
                        call("message_acknowledge", message)
            call("message_acknowledge", oldest)
