"""Claims: a name, such as a worktree or a conversation, that one process owns."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from ._errors import Error
from ._handle import Handle, Pool
from ._json import Facts, c_json, py_facts, py_json
from ._native import claim as c
from ._native.base import Cancel
from ._process import Verdict, py_verdict
from ._report import Report, py_report
from ._text import Path, c_absolute_path, c_text, c_text_or_null, py_text, py_text_or_none
from ._waiting import Call, PolledCall, Wait, WatchedCall, both
from ._watch import Watch, added

ClaimOutcome = Literal["new", "resumed", "recovered", "transferred"]
_OUTCOMES: dict[int, ClaimOutcome] = {
    c.CLAIM_NEW: "new",
    c.CLAIM_RESUMED: "resumed",
    c.CLAIM_RECOVERED: "recovered",
    c.CLAIM_TRANSFERRED: "transferred",
}
_GIVE_BACK_MS = 5000


class Claim(Handle[c.Claim]):
    """A snapshot of a claim. Closing it leaves the claim on disk as it is.

    Keep an unconfirmed one while you make its resource: until then no other take in this process gets the name.
    """

    _open_claims: Callable[[], c.Claims] | None = None  # set by an exclusive take

    def _give_back(self) -> None:
        """Nobody will know this generation. Only an exclusive one is sure not to have been resumed meanwhile."""
        if self._open_claims:
            reason = b"owner_exited" if self.outcome == "recovered" else b"cancelled"
            with suppress(Error):
                c.claims_release(self._open_claims(), c_text(self.name), self.generation, reason, 0, _GIVE_BACK_MS)

    @property
    def name(self) -> str:
        return py_text(c.claim_name(self._pointer))

    @property
    def generation(self) -> int:
        return c.claim_generation(self._pointer)

    @property
    def token(self) -> str:
        """Name and generation as one word, for a client to read with parse_claim_token()."""
        return py_text(c.claim_token(self._pointer))

    @property
    def owner(self) -> str:
        """The owner's identity."""
        return py_text(c.claim_owner(self._pointer))

    @property
    def pid(self) -> int:
        return c.claim_pid(self._pointer)

    @property
    def verdict(self) -> Verdict:
        """On the owner, when the claim was read."""
        return py_verdict(*c.claim_verdict(self._pointer))

    @property
    def payload(self) -> Any:
        return py_json(c.claim_payload(self._pointer))

    @property
    def confirmed(self) -> bool:
        return not c.claim_flags(self._pointer) & c.CLAIM_UNCONFIRMED

    @property
    def released(self) -> bool:
        return bool(c.claim_flags(self._pointer) & c.CLAIM_RELEASED)

    @property
    def release_reason(self) -> str | None:
        return py_text_or_none(c.claim_release_reason(self._pointer))

    @property
    def heartbeat(self) -> float:
        """When it was last taken, confirmed, updated or given a heartbeat, as time.time() counts."""
        return c.claim_heartbeat_ms(self._pointer) / 1000

    @property
    def outcome(self) -> ClaimOutcome | None:
        """How a take or transfer got it."""
        return _OUTCOMES.get(c.claim_outcome(self._pointer))

    @property
    def previous(self) -> Claim | None:
        """The generation that it replaced, whose resource may need cleaning up."""
        previous = c.claim_previous(self._pointer)
        return Claim._around(previous) if previous else None

    def require_same_owner(self, other: Claim) -> None:
        """Raises Mismatch or Uncertain unless one live process held both when they were read."""
        c.claim_same_owner(self._pointer, Claim._pointer_of(other))

    def to_dict(self) -> Facts:
        facts: Facts = py_json(c.claim_to_json(self._pointer))
        return facts

    def __repr__(self) -> str:
        is_open = "_pointer" in vars(self)
        return f"<gjc.Claim {self.name!r}, generation {self.generation}>" if is_open else "<closed gjc.Claim>"


class ClaimList(list[Claim]):
    """With `salvage`, `damaged` has a {"key", "path", "status", "message"} for each claim that was left out."""

    damaged: list[Facts]


def parse_claim_token(token: str) -> tuple[str, int]:
    """The name and generation in a Claim.token."""
    name, generation = c.claim_parse_token(c_text(token))
    return py_text(name), generation


class Claims(Pool[c.Claims]):
    """The claims in a directory. A claim outlives this object, and lasts until it is released or its owner dies.

    An `owner` is a process's identity, and None is this process. `timeout` is for others that change the same name.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = c_absolute_path(directory)
        super().__init__(partial(c.claims_open, self._directory), c.claims_set_cancel)

    def _change(self, function: Any, name: str, *arguments: object, timeout: float | None) -> Wait[None]:
        return Call(self._waiting(function, c_text(name), *arguments), timeout, (self._directory, name))

    def _take(
        self,
        name: str,
        payload: object = None,
        *,
        owner: str | None = None,
        wait: bool = False,
        exclusive: bool = False,
        confirmed: bool = True,
        kernel_lock: bool = False,
        pass_lock: bool = False,
        timeout: float | None = None,
    ) -> Wait[Claim]:
        """Takes a name. While another has it, this raises Conflict or Uncertain or, with `wait`, waits.

        Its owner gets it again, with the same payload if none is given, unless either take is `exclusive`.

        `pass_lock` needs `exclusive` and `kernel_lock`. The claim then outlives this process in the child of this
        thread's next os.fork(), and in a subprocess with close_fds=False. gjc.spawn() does not pass it on.
        """
        flags = (c.CLAIM_WAIT if wait else 0) | (c.CLAIM_EXCLUSIVE if exclusive else 0)
        flags |= (0 if confirmed else c.CLAIM_UNCONFIRMED) | (c.CLAIM_KERNEL_LOCK if kernel_lock else 0)
        flags |= c.CLAIM_PASS_LOCK if pass_lock else 0
        arguments = c_text(name), c_text_or_null(owner), None if payload is None else c_json(payload), flags

        def attempt(timeout_ms: int, cancel: Cancel | None) -> Claim:
            claim = Claim._around(self._call(cancel, c.claims_take, *arguments, timeout_ms))
            if exclusive:
                claim._open_claims = self._open
            return claim

        if pass_lock:
            return PolledCall(attempt, timeout, (self._directory, name, owner, flags))
        if not wait:
            return Call(attempt, timeout, (self._directory, name))
        return WatchedCall(attempt, timeout, (self._directory, name, owner, flags), self._subscriber(name))

    def _transfer(
        self, name: str, generation: int, owner: str | None, *, kernel_lock: bool = False, timeout: float | None = None
    ) -> Wait[Claim]:
        """Hands a claim to another owner, under a higher generation. The name is never free in between."""
        flags = c.CLAIM_KERNEL_LOCK if kernel_lock else 0
        call = self._waiting(c.claims_transfer, c_text(name), generation, c_text_or_null(owner), flags)
        return Call(lambda *wait: Claim._around(call(*wait)), timeout, (self._directory, name))

    def _confirm(self, name: str, generation: int, *, timeout: float | None = None) -> Wait[None]:
        """Records that the resource of a claim that was not `confirmed` exists now."""
        return self._change(c.claims_confirm, name, generation, timeout=timeout)

    def _update(self, name: str, generation: int, payload: object, *, timeout: float | None = None) -> Wait[None]:
        """Replaces the payload."""
        return self._change(c.claims_update, name, generation, c_json(payload), timeout=timeout)

    def _heartbeat(self, name: str, generation: int, *, timeout: float | None = None) -> Wait[None]:
        """Records the time. No verdict depends on it."""
        return self._change(c.claims_heartbeat, name, generation, timeout=timeout)

    def _release(
        self,
        name: str,
        generation: int,
        reason: str | None = None,
        *,
        force: bool = False,
        timeout: float | None = None,
    ) -> Wait[None]:
        """Frees the name. `force` does so for an owner that is uncertain."""
        flags = c.CLAIM_FORCED if force else 0
        return self._change(c.claims_release, name, generation, c_text_or_null(reason), flags, timeout=timeout)

    def _sweep(self, *, forget_released: bool = False, timeout: float | None = None) -> Wait[Report]:
        """Releases each claim whose owner is proven gone. The outcomes are "released", "forgotten" and "kept"."""
        call = self._waiting(c.claims_sweep, c.CLAIM_RELEASED if forget_released else 0)
        return Call(lambda *wait: py_report(call(*wait)), timeout, self._directory, first_ms=None)

    def _repair(self, name: str | None = None, *, timeout: float | None = None) -> Wait[Report]:
        """Sets aside a damaged claim, or all of them. The name becomes free, though its owner may live."""
        call = self._waiting(c.claims_repair, c_text_or_null(name))
        return Call(lambda *wait: py_report(call(*wait)), timeout, self._directory, first_ms=None)

    take, take_async = both(_take)
    transfer, transfer_async = both(_transfer)
    confirm, confirm_async = both(_confirm)
    update, update_async = both(_update)
    heartbeat, heartbeat_async = both(_heartbeat)
    release, release_async = both(_release)
    sweep, sweep_async = both(_sweep)
    repair, repair_async = both(_repair)

    def get(self, name: str) -> Claim:
        """A name's claim, a released one too. Raises NotFound."""
        return Claim._around(self._call(None, c.claims_get, c_text(name)))

    def check(self, name: str, generation: int) -> Claim:
        """As get(), but raises Conflict unless this generation holds the name and its owner is not proven gone."""
        return Claim._around(self._call(None, c.claims_check, c_text(name), generation))

    def find_inherited(self, prefix: str | None = None, *, pid: int = 0) -> Claim:
        """The claim of the nearest ancestor, of `pid` or this process, whose name starts with `prefix`."""
        return Claim._around(self._call(None, c.claims_find_inherited, pid, c_text_or_null(prefix)))

    def list(self, owner: str | None = None, *, released: bool = False, salvage: bool = False) -> ClaimList:
        """The claims of one owner or, for None, of everyone."""
        flags = (c.CLAIM_RELEASED if released else 0) | (c.CLAIM_SALVAGE if salvage else 0)
        found = self._call(None, c.claims_list, c_text_or_null(owner), flags)
        claims = ClaimList(Claim._around(c.claim_list_claim(found, i)) for i in range(c.claim_list_count(found)))
        claims.damaged = py_facts(c.claim_list_to_json(found)).get("damaged", []) if salvage else []
        return claims

    def _subscriber(self, name: str | None) -> Any:
        return partial(self._call, None, c.claims_watch, c_text_or_null(name))

    def watch(self, name: str | None = None, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Adds one name, or all, to a watch or to a new one. An owner's death is a change too."""
        return added(into, tag, self._subscriber(name))
