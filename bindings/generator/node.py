"""The Node addon's call table, and the TypeScript declarations that go with it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from generator.model import NOTICE, Api, Function, Parameter, Type

# Objects that are only read. JavaScript gets their JSON in place of a handle.
DATA_TYPES = ("gjc_value", "gjc_report", "gjc_observation", "gjc_process_info", "gjc_store_page", "gjc_claim_list")

# Functions whose string is a path that need not be UTF-8.
PATH_RESULTS = ("gjc_lock_path", "gjc_registry_root", "gjc_supervisor_receipt", "gjc_value_to_path")

# Functions that JavaScript must never call: they free or take over memory that the addon accounts for.
WITHHELD = ("gjc_string_free", "gjc_registry_begin_with_lock")

# Functions whose value is a handle, although its type is one of DATA_TYPES.
HANDLE_RESULTS = ("gjc_value_parse", "gjc_catalog_diagnostics", "gjc_catalog_roots")

# Functions whose last result is costly and optional. Each has a second form, NAME_briefly, which passes NULL for it.
BRIEF_FORMS = ("gjc_root_read",)

NUMBERS = {"int32_t": "IN_INT32", "gjc_status": "IN_INT32", "uint32_t": "IN_UINT32", "int64_t": "IN_INT64"}
LENGTHS = ("size", "length", "count")
SLOTS_MAX = 16


class Unbindable(Exception):
    """The addon has no kind of slot for a parameter."""


@dataclass(frozen=True)
class Slot:
    name: str
    kind: str  # of `enum kind` in table.h
    type: Type

    @property
    def is_result(self) -> bool:
        return self.kind.startswith("OUT_")


def input_kind(function: Function, parameter: Parameter, before: str, after: Parameter | None) -> str:
    given = parameter.type
    if given.pointers == 0 and given.base == "size_t":
        return "IN_LENGTH" if before in ("IN_BYTES", "IN_TEXTS", "IN_HANDLES") else "IN_SIZE"
    if given.pointers == 0 and given.base in NUMBERS:
        return NUMBERS[given.base]
    if given.const_items:
        return "IN_HANDLES" if given.is_opaque else "IN_TEXTS"
    if given.is_opaque:
        if function.name == f"{given.base}_free":
            return "IN_FREED"
        return "IN_SHARED" if given.const or given.base == "gjc_cancel" else "IN_HANDLE"
    if given.const and after and after.type == Type("size_t") and after.name.split("_")[-1] in LENGTHS:
        return "IN_BYTES"
    if given == Type("char", 1, const=True):
        return "IN_TEXT"
    raise Unbindable


def result_kind(function: Function, given: Type, is_lent: bool, is_sized: bool) -> str:
    """`given` is the type of the result itself, without the pointer through which it is written."""
    if given.pointers == 0:
        return "OUT_NUMBER"
    if given.is_opaque:
        is_data = given.base in DATA_TYPES and function.name not in HANDLE_RESULTS
        form = "JSON" if is_data else "HANDLE"
    elif is_sized or function.name in PATH_RESULTS:
        form = "BYTES"
    elif given.base == "char":
        form = "TEXT"
    else:
        raise Unbindable
    return f"OUT_LENT_{form}" if is_lent else f"OUT_{form}"


def is_size_result(parameter: Parameter | None) -> bool:
    return parameter is not None and parameter.type == Type("size_t", 1) and parameter.name in ("size", "length")


def slots_of(function: Function) -> list[Slot]:
    parameters = function.parameters[:-1] if function.can_fail else function.parameters
    slots: list[Slot] = []
    if not function.can_fail and function.returns != Type("void"):
        is_sized = any(is_size_result(parameter) for parameter in parameters)
        slots.append(Slot("returned", result_kind(function, function.returns, True, is_sized), function.returns))
    for parameter, after in zip(parameters, (*parameters[1:], None)):
        given = parameter.type
        if not given.is_result:
            kind = input_kind(function, parameter, slots[-1].kind if slots else "", after)
        else:
            given = Type(given.base, given.pointers - 1, given.const)
            kind = result_kind(function, given, given.const, is_size_result(after))
            if is_size_result(parameter) and any(slot.kind.endswith("BYTES") and slot.is_result for slot in slots):
                kind = "OUT_LENGTH"
        slots.append(Slot(parameter.name, kind, given))
    if function.name in WITHHELD or len(slots) > SLOTS_MAX:
        raise Unbindable
    return slots


def c_argument(slot: Slot, index: int) -> str:
    if slot.is_result:
        return f"&r{index}"
    return f"s[{index}].pointer" if slot.type.pointers else f"({slot.type})s[{index}].number"


def c_parameter(slot: Slot, types: list[str]) -> str:
    type_index = types.index(slot.type.base) if slot.type.is_opaque else 0
    return f'{{"{slot.name.removesuffix("_ms")}", {slot.kind}, {type_index}}}'


def c_function(name: str, function: Function, slots: list[Slot], types: list[str]) -> list[str]:
    """The function that passes slots to `function`, and the description of those slots."""
    results = [(index, slot) for index, slot in enumerate(slots) if slot.is_result]
    returns_value = not function.can_fail and function.returns != Type("void")
    arguments = [c_argument(slot, index) for index, slot in enumerate(slots)][returns_value:]
    if name != function.name:
        arguments.append("NULL")
    call = f"{function.name}({', '.join(arguments + ['e'] * function.can_fail)});"
    body = [f"{slot.type} r{index} = 0;" for index, slot in results[returns_value:]]
    if function.can_fail:
        body.append(f"const gjc_status status = {call}")
    else:
        body += ["(void)s;", "(void)e;", f"{function.returns} r0 = {call}" if returns_value else call]
    for index, slot in results:
        member = "number = (int64_t)" if not slot.type.pointers else "lent = " if slot.type.const else "pointer = "
        body.append(f"s[{index}].{member}r{index};")
    body.append("return status;" if function.can_fail else "return GJC_OK;")
    described = ", ".join(c_parameter(slot, types) for slot in slots)
    return [
        f"static gjc_status call_{name}(slot *s, gjc_error **e) {{ {' '.join(body)} }}",
        f"static const parameter slots_{name}[] = {{{described or '{0}'}}};",
    ]


def c_types(api: Api) -> list[str]:
    names = {function.name for function in api.functions}
    lines, rows = [], []
    for name in api.types:
        free = to_json = "NULL"
        if f"{name}_free" in names:
            free = f"free_{name}"
            lines.append(f"static void {free}(void *object) {{ {name}_free(object); }}")
        if name in DATA_TYPES:
            to_json = f"json_{name}"
            lines.append(
                f"static gjc_status {to_json}(const void *object, char **json, gjc_error **e) "
                f"{{ return {name}_to_json(object, json, e); }}"
            )
        rows.append(f"    {{{free}, {to_json}}},")
    return [
        *lines,
        "const type types[] = {",
        *rows,
        "};",
        f"const uint8_t cancel_type = {api.types.index('gjc_cancel')};",
        f"const uint8_t lock_type = {api.types.index('gjc_lock')};",
    ]


def short(name: str) -> str:
    """A name without its "gjc_" or "GJC_"."""
    return name[4:]


def ts_type(slot: Slot) -> str:
    handle = f'Handle<"{short(slot.type.base)}">'
    if slot.is_result:
        form = slot.kind.split("_")[-1]
        result = {"NUMBER": "number", "BYTES": "Buffer", "HANDLE": handle}.get(form, "string")
        return f"{result} | undefined" if slot.name == "returned" and form != "NUMBER" else result
    if not slot.type.pointers:
        return "number"
    given = handle if slot.type.is_opaque else "Bytes"
    return f"readonly {given}[] | None" if slot.type.const_items else f"{given} | None"


def ts_function(name: str, slots: list[Slot], index: int) -> str:
    passed = [slot for slot in slots if not slot.kind.endswith("LENGTH")]
    inputs = ", ".join(f"{slot.name}: {ts_type(slot)}" for slot in passed if not slot.is_result)
    results = [ts_type(slot) for slot in passed if slot.is_result]
    result = f"[{', '.join(results)}]" if len(results) > 1 else "".join(results) or "undefined"
    return f"export const {short(name)} = {index} as Call<[{inputs}], {result}>;"


def emit(api: Api) -> dict[str, str]:
    bound: list[tuple[str, Function, list[Slot]]] = []
    for function in api.functions:
        try:
            slots = slots_of(function)
        except Unbindable:
            continue  # tests/bindings/node/unused.txt gives the reason
        bound.append((function.name, function, slots))
        if function.name in BRIEF_FORMS:
            bound.append((f"{function.name}_briefly", function, slots[:-1]))
    table = [
        *c_types(api),
        *(line for name, function, slots in bound for line in c_function(name, function, slots, api.types)),
        "const function functions[] = {",
        *(f"    {{call_{name}, {len(slots)}, slots_{name}}}," for name, _, slots in bound),
        "};",
        f"const size_t function_count = {len(bound)};",
    ]
    table_hash = hashlib.sha256("\n".join(table).encode()).hexdigest()[:16]
    c_lines = [f"/* {NOTICE} */", "/* clang-format off */", '#include "table.h"', "", *table]
    c_lines.append(f'const char table_hash[] = "{table_hash}";')
    ts_lines = [
        f"// {NOTICE}",
        'import type { Bytes, Call, Handle, None } from "./addon.js";',
        "",
        f'export const tableHash = "{table_hash}";',
        "",
        *(
            f"export const {short(constant.name)} = {constant.value};"
            for constant in api.constants
            if isinstance(constant.value, int)
        ),
        "",
        *(ts_function(name, slots, index) for index, (name, _, slots) in enumerate(bound)),
    ]
    statuses = [short(c.name)[4:].lower() for c in api.constants if c.name.startswith("GJC_ERR_")]
    status_lines = [f"// {NOTICE}", "", "/** Why a call failed. */", "export type Status ="]
    status_lines += [f'  | "{status}"' for status in statuses]
    return {
        "bindings/node/addon/table.c": "\n".join(c_lines) + "\n",
        "bindings/node/src/core/c.ts": "\n".join(ts_lines) + "\n",
        "bindings/node/src/core/status.ts": "\n".join(status_lines) + ";\n",
    }
