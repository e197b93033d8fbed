# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_int64, c_void_p
from .._errors import taken
from .._library import Pointer, call, freed_by, lent, take_string, to_int64, to_size_t, to_uint32
from .base import Cancel, Report, OwnedReport
from .watch import Watch

CLAIM_PAYLOAD_MAX = 16777216
CLAIM_UNCONFIRMED = 1
CLAIM_KERNEL_LOCK = 2
CLAIM_RELEASED = 4
CLAIM_FORCED = 8
CLAIM_SALVAGE = 16
CLAIM_WAIT = 32
CLAIM_EXCLUSIVE = 64
CLAIM_PASS_LOCK = 128
CLAIM_NEW = 1
CLAIM_RESUMED = 2
CLAIM_RECOVERED = 3
CLAIM_TRANSFERRED = 4


class Claims(Pointer):
    pass


class OwnedClaims(Claims):
    __del__ = freed_by("gjc_claims_free")


class Claim(Pointer):
    pass


class OwnedClaim(Claim):
    __del__ = freed_by("gjc_claim_free")


class ClaimList(Pointer):
    pass


class OwnedClaimList(ClaimList):
    __del__ = freed_by("gjc_claim_list_free")


def claims_open(directory: bytes | None) -> Claims:
    claims = OwnedClaims()
    error = c_void_p()
    status = call.status.gjc_claims_open(directory, byref(claims), byref(error))
    if status:
        raise taken(error)
    return claims


def claims_set_cancel(claims: Claims | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_claims_set_cancel(claims, cancel)


def claims_take(
    claims: Claims | None, name: bytes | None, owner: bytes | None, payload: bytes | None, flags: int, timeout_ms: int
) -> Claim:
    claim = OwnedClaim()
    error = c_void_p()
    status = call.status.gjc_claims_take(
        claims,
        name,
        owner,
        payload,
        to_size_t(len(payload or b"")),
        to_uint32(flags),
        to_int64(timeout_ms),
        byref(claim),
        byref(error),
    )
    if status:
        raise taken(error)
    return claim


def claims_transfer(
    claims: Claims | None, name: bytes | None, generation: int, owner: bytes | None, flags: int, timeout_ms: int
) -> Claim:
    claim = OwnedClaim()
    error = c_void_p()
    status = call.status.gjc_claims_transfer(
        claims, name, to_int64(generation), owner, to_uint32(flags), to_int64(timeout_ms), byref(claim), byref(error)
    )
    if status:
        raise taken(error)
    return claim


def claims_watch(claims: Claims | None, name: bytes | None, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_claims_watch(claims, name, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def claims_get(claims: Claims | None, name: bytes | None) -> Claim:
    claim = OwnedClaim()
    error = c_void_p()
    status = call.status.gjc_claims_get(claims, name, byref(claim), byref(error))
    if status:
        raise taken(error)
    return claim


def claims_check(claims: Claims | None, name: bytes | None, generation: int) -> Claim:
    claim = OwnedClaim()
    error = c_void_p()
    status = call.status.gjc_claims_check(claims, name, to_int64(generation), byref(claim), byref(error))
    if status:
        raise taken(error)
    return claim


def claims_confirm(claims: Claims | None, name: bytes | None, generation: int, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_claims_confirm(claims, name, to_int64(generation), to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def claims_update(
    claims: Claims | None, name: bytes | None, generation: int, payload: bytes | None, timeout_ms: int
) -> None:
    error = c_void_p()
    status = call.status.gjc_claims_update(
        claims, name, to_int64(generation), payload, to_size_t(len(payload or b"")), to_int64(timeout_ms), byref(error)
    )
    if status:
        raise taken(error)


def claims_heartbeat(claims: Claims | None, name: bytes | None, generation: int, timeout_ms: int) -> None:
    error = c_void_p()
    status = call.status.gjc_claims_heartbeat(claims, name, to_int64(generation), to_int64(timeout_ms), byref(error))
    if status:
        raise taken(error)


def claims_release(
    claims: Claims | None, name: bytes | None, generation: int, reason: bytes | None, flags: int, timeout_ms: int
) -> None:
    error = c_void_p()
    status = call.status.gjc_claims_release(
        claims, name, to_int64(generation), reason, to_uint32(flags), to_int64(timeout_ms), byref(error)
    )
    if status:
        raise taken(error)


def claims_list(claims: Claims | None, owner: bytes | None, flags: int) -> ClaimList:
    list = OwnedClaimList()
    error = c_void_p()
    status = call.status.gjc_claims_list(claims, owner, to_uint32(flags), byref(list), byref(error))
    if status:
        raise taken(error)
    return list


def claims_find_inherited(claims: Claims | None, pid: int, prefix: bytes | None) -> Claim:
    claim = OwnedClaim()
    error = c_void_p()
    status = call.status.gjc_claims_find_inherited(claims, to_int64(pid), prefix, byref(claim), byref(error))
    if status:
        raise taken(error)
    return claim


def claims_sweep(claims: Claims | None, flags: int, timeout_ms: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_claims_sweep(claims, to_uint32(flags), to_int64(timeout_ms), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def claims_repair(claims: Claims | None, name: bytes | None, timeout_ms: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_claims_repair(claims, name, to_int64(timeout_ms), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def claim_name(claim: Claim | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_claim_name(claim)
    return returned


def claim_generation(claim: Claim | None) -> int:
    returned: int = call.int64.gjc_claim_generation(claim)
    return returned


def claim_flags(claim: Claim | None) -> int:
    returned: int = call.uint32.gjc_claim_flags(claim)
    return returned


def claim_owner(claim: Claim | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_claim_owner(claim)
    return returned


def claim_pid(claim: Claim | None) -> int:
    returned: int = call.int64.gjc_claim_pid(claim)
    return returned


def claim_verdict(claim: Claim | None) -> tuple[int, bytes | None]:
    reason = c_char_p()
    returned: int = call.int32.gjc_claim_verdict(claim, byref(reason))
    return returned, reason.value


def claim_payload(claim: Claim | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_claim_payload(claim)
    return returned


def claim_heartbeat_ms(claim: Claim | None) -> int:
    returned: int = call.int64.gjc_claim_heartbeat_ms(claim)
    return returned


def claim_release_reason(claim: Claim | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_claim_release_reason(claim)
    return returned


def claim_outcome(claim: Claim | None) -> int:
    returned: int = call.int32.gjc_claim_outcome(claim)
    return returned


def claim_previous(claim: Claim | None) -> Claim:
    returned: int | None = call.address.gjc_claim_previous(claim)
    return lent(Claim, returned, claim)


def claim_token(claim: Claim | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_claim_token(claim)
    return returned


def claim_parse_token(token: bytes | None) -> tuple[bytes, int]:
    name = c_char_p()
    generation = c_int64()
    error = c_void_p()
    status = call.status.gjc_claim_parse_token(token, byref(name), byref(generation), byref(error))
    if status:
        raise taken(error)
    return take_string(name), generation.value


def claim_same_owner(first: Claim | None, second: Claim | None) -> None:
    error = c_void_p()
    status = call.status.gjc_claim_same_owner(first, second, byref(error))
    if status:
        raise taken(error)


def claim_to_json(claim: Claim | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_claim_to_json(claim, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def claim_list_count(list: ClaimList | None) -> int:
    returned: int = call.size_t.gjc_claim_list_count(list)
    return returned


def claim_list_claim(list: ClaimList | None, index: int) -> Claim:
    returned: int | None = call.address.gjc_claim_list_claim(list, to_size_t(index))
    return lent(Claim, returned, list)


def claim_list_to_json(list: ClaimList | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_claim_list_to_json(list, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)
