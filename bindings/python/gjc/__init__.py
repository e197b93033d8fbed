"""Lets processes share a directory safely, when any of them can die at any moment.

Times are in seconds, and a timeout of None waits for ever. A failure raises a subclass of gjc.Error. A method that can
wait has an asyncio form, whose name ends in _async.
"""

from ._library import call as _call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._batch import Batch as Batch, FileWriter as FileWriter
    from ._claim import Claim as Claim, ClaimList as ClaimList, Claims as Claims, parse_claim_token as parse_claim_token
    from ._errors import (
        Cancelled as Cancelled,
        Conflict as Conflict,
        Corrupt as Corrupt,
        Error as Error,
        Exists as Exists,
        IOFailure as IOFailure,
        Incomplete as Incomplete,
        Invalid as Invalid,
        LimitExceeded as LimitExceeded,
        LockLost as LockLost,
        MaybeCommitted as MaybeCommitted,
        Mismatch as Mismatch,
        NoMemory as NoMemory,
        NotFound as NotFound,
        PermissionDenied as PermissionDenied,
        Refused as Refused,
        Timeout as Timeout,
        Uncertain as Uncertain,
        Unsupported as Unsupported,
        WrongState as WrongState,
        WrongType as WrongType,
    )
    from ._file import (
        FileIdentity as FileIdentity,
        Root as Root,
        Tree as Tree,
        find_repository as find_repository,
        publish as publish,
        publish_from as publish_from,
        replace as replace,
        replace_from as replace_from,
        sweep as sweep,
    )
    from ._image import Image as Image, ImageVerdict as ImageVerdict
    from ._lock import Lock as Lock
    from ._lock_info import LockInfo as LockInfo
    from ._lock_set import LockSet as LockSet
    from ._mailbox import Mailbox as Mailbox, Message as Message, mailboxes as mailboxes
    from ._owner import Admission as Admission, Supervisor as Supervisor
    from ._probe import ProbeCache as ProbeCache, ProbeLookup as ProbeLookup
    from ._process import (
        Process as Process,
        ProcessTable as ProcessTable,
        SpawnOptions as SpawnOptions,
        Verdict as Verdict,
        ancestors as ancestors,
        check as check,
        check_pid as check_pid,
        find_ancestor as find_ancestor,
        observe as observe,
        processes as processes,
        spawn as spawn,
        stop as stop,
        stop_async as stop_async,
    )
    from ._receipt import Install as Install, Receipt as Receipt, receipts as receipts
    from ._registry import (
        Plugin as Plugin,
        Plugins as Plugins,
        Registry as Registry,
        RegistryTransaction as RegistryTransaction,
        compile_bundle as compile_bundle,
    )
    from ._report import Report as Report, ReportEntry as ReportEntry
    from ._rules import RuleSet as RuleSet
    from ._sessions import Endpoint as Endpoint, Occupant as Occupant, Session as Session, Sessions as Sessions
    from ._skills import (
        BundledSkill as BundledSkill,
        Catalog as Catalog,
        Skill as Skill,
        SkillRoot as SkillRoot,
        validate_skills as validate_skills,
    )
    from ._store import Listing as Listing, Record as Record, Store as Store, Transaction as Transaction
    from ._watch import Watch as Watch

# An area is imported when one of its names is first used.
_AREAS = {
    "batch": "Batch FileWriter",
    "claim": "Claim ClaimList Claims parse_claim_token",
    "errors": "Cancelled Conflict Corrupt Error Exists IOFailure Incomplete Invalid LimitExceeded LockLost "
    "MaybeCommitted Mismatch NoMemory NotFound PermissionDenied Refused Timeout Uncertain Unsupported "
    "WrongState WrongType",
    "file": "FileIdentity Root Tree find_repository publish publish_from replace replace_from sweep",
    "image": "Image ImageVerdict",
    "lock": "Lock",
    "lock_info": "LockInfo",
    "lock_set": "LockSet",
    "mailbox": "Mailbox Message mailboxes",
    "owner": "Admission Supervisor",
    "probe": "ProbeCache ProbeLookup",
    "process": "Process ProcessTable SpawnOptions Verdict ancestors check check_pid find_ancestor observe processes "
    "spawn stop stop_async",
    "receipt": "Install Receipt receipts",
    "registry": "Plugin Plugins Registry RegistryTransaction compile_bundle",
    "report": "Report ReportEntry",
    "rules": "RuleSet",
    "sessions": "Endpoint Occupant Session Sessions",
    "skills": "BundledSkill Catalog Skill SkillRoot validate_skills",
    "store": "Listing Record Store Transaction",
    "watch": "Watch",
}
_AREA_OF = {name: area for area, names in _AREAS.items() for name in names.split()}

__version__: str = _call.string.gjc_version().decode()

if not TYPE_CHECKING:
    __all__ = sorted(_AREA_OF)

    def __getattr__(name: str) -> object:
        if name not in _AREA_OF:
            raise AttributeError(f"module 'gjc' has no attribute {name!r}")
        found = globals()[name] = getattr(__import__("_" + _AREA_OF[name], globals(), level=1), name)
        return found

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
