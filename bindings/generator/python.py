"""The Python package's gjc._native: for each header a module with its constants, pointer types and functions.

A function's results become return values, and its failure an exception.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from .model import NOTICE, Api, Function, Header, Parameter, Type

_DIRECTORY = "bindings/python/gjc/_native"
_WIDTH = 120

_INTEGERS = {
    "gjc_status": "c_int32",
    "int32_t": "c_int32",
    "uint32_t": "c_uint32",
    "int64_t": "c_int64",
    "uint64_t": "c_uint64",
    "size_t": "c_size_t",
}
_CTYPES = sorted({*_INTEGERS.values(), "c_char_p", "c_void_p"})
_SUPPORT = ["Data", "GuardedPointer", "Pointer", "call", "freed_by", "freed_directly_by", "lent", "pointers"]
_SUPPORT += ["strings", "take_data", "take_string"]
_SUPPORT += [f"to_{name[2:]}" for name in sorted(set(_INTEGERS.values()))]

# These can change, but need no mutex: the first is safe in any thread, and the package gives each thread its own of
# the others, as it does with options.
_UNGUARDED = {"gjc_cancel", "gjc_lock", "gjc_store", "gjc_claims", "gjc_mailbox"}
# The package copies these at once, and never keeps them.
_NEVER_KEPT = {"gjc_observation", "gjc_record", "gjc_report", "gjc_value"}
# These results cost work, so the caller says whether it wants them.
_OPTIONAL_RESULTS = {("gjc_root_read", "identity")}
# These return False for GJC_ERR_PENDING, and True for GJC_OK.
_PENDING = {"gjc_lock_start", "gjc_lock_step"}


def _class_name(opaque: str) -> str:
    return opaque.removeprefix("gjc_").title().replace("_", "")


def _name(parameter: Parameter) -> str:
    return parameter.name + "_" * (parameter.name in ("from", "in", "is", "as", "with", "call", "lent"))


def _wrapped(indent: int, opening: str, items: list[str], closing: str) -> list[str]:
    """Lays out a list in brackets as the formatter does."""
    margin, joined = " " * indent, ", ".join(items)
    if indent + len(opening + joined + closing) <= _WIDTH:
        return [margin + opening + joined + closing]
    inner = [joined] if indent + 4 + len(joined) <= _WIDTH and "import" not in opening else [f"{i}," for i in items]
    return [margin + opening, *(f"{margin}    {line}" for line in inner), margin + closing]


def _is_size_of(size: Parameter | None, data: Parameter | None) -> bool:
    if not size or not data or size.type.base != "size_t" or size.name not in ("size", "length"):
        return False
    return data.type.base in ("char", "void") and data.type.is_result == size.type.is_result


@dataclass
class _Wrapper:
    """The parts of one function."""

    parameters: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    mutexes: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    results: list[tuple[str, str]] = field(default_factory=list)  # expression and type


class _Emitter:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.frees = {f"{opaque}_free" for opaque in api.types} & {function.name for function in api.functions}
        self.guarded = {
            parameter.type.base
            for function in api.functions
            for parameter in function.parameters
            if function.name not in self.frees
            and parameter.type.is_opaque
            and parameter.type == Type(parameter.type.base, 1)
            and parameter.type.base not in _UNGUARDED
            and not parameter.type.base.endswith("_options")
        }

    def add_input(self, wrapper: _Wrapper, parameter: Parameter) -> None:
        name, kind = _name(parameter), parameter.type
        if kind.const_items:
            item, convert = (_class_name(kind.base), "pointers") if kind.is_opaque else ("bytes", "strings")
            annotation, argument = f"list[{item}] | None", f"{convert}({name})"
        elif kind.base in self.guarded:
            annotation, argument = _class_name(kind.base), name
            wrapper.mutexes.append(f"{name}.mutex")
        elif kind.pointers:
            annotation, argument = f"{_class_name(kind.base) if kind.is_opaque else 'bytes'} | None", name
        else:
            annotation, argument = "int", f"to_{_INTEGERS[kind.base][2:]}({name})"
        wrapper.parameters.append(f"{name}: {annotation}")
        wrapper.arguments.append(argument)

    def add_result(self, wrapper: _Wrapper, function: Function, parameter: Parameter, size: Parameter | None) -> None:
        name, kind = _name(parameter), parameter.type
        argument = f"byref({name})"
        if kind.is_opaque and kind.const:
            owner, class_name = _name(function.parameters[0]), _class_name(kind.base)
            made, result = "c_void_p", (f"lent({class_name}, {name}.value, {owner})", class_name)
        elif kind.is_opaque:
            made, result = f"Owned{_class_name(kind.base)}", (name, _class_name(kind.base))
        elif kind.base != "char":
            made, result = _INTEGERS[kind.base], (f"{name}.value", "int")
        elif kind.const:
            made, result = "c_char_p", (f"{name}.value", "bytes | None")
        elif size:
            made, result = "Data", (f"take_data({name}, {size.name}.value)", "bytes")
        else:
            made, result = "c_char_p", (f"take_string({name})", "bytes")
        if (function.name, parameter.name) in _OPTIONAL_RESULTS:
            wrapper.parameters.append(f"wants_{name}: bool")
            argument += f" if wants_{name} else None"
        wrapper.setup.append(f"{name} = {made}()")
        wrapper.arguments.append(argument)
        wrapper.results.append(result)

    def add_parameters(self, wrapper: _Wrapper, function: Function) -> None:
        listed = function.parameters[:-1] if function.can_fail else function.parameters
        for before, parameter, after in zip([None, *listed], listed, [*listed[1:], None]):
            if not _is_size_of(parameter, before):
                if parameter.type.is_result:
                    self.add_result(wrapper, function, parameter, after if _is_size_of(after, parameter) else None)
                else:
                    self.add_input(wrapper, parameter)
            elif parameter.type.is_result:
                wrapper.setup.append(f"{parameter.name} = c_size_t()")
                wrapper.arguments.append(f"byref({parameter.name})")
            elif before:
                wrapper.arguments.append(f'to_size_t(len({_name(before)} or b""))')

    @staticmethod
    def call(wrapper: _Wrapper, function: Function, indent: int) -> list[str]:
        kind = function.returns
        if function.can_fail:
            wrapper.setup.append("error = c_void_p()")
            opening = f"status{': int' * (function.name in _PENDING)} = call.status"
            lines = _wrapped(indent, f"{opening}.{function.name}(", [*wrapper.arguments, "byref(error)"], ")")
            if function.name in _PENDING:
                wrapper.results.append(("not status", "bool"))
            return lines + [
                f"    if {'error' if function.name in _PENDING else 'status'}:",
                "        raise taken(error)",
            ]
        if kind == Type("void"):
            return _wrapped(indent, f"call.nothing.{function.name}(", wrapper.arguments, ")")
        copy = []
        if kind.is_opaque:
            group, annotation, name = "address", "int | None", _class_name(kind.base)
            wrapper.results.insert(0, (f"lent({name}, returned, {_name(function.parameters[0])})", name))
        elif kind.base == "void":  # Its first result is the size of the bytes.
            group, annotation = "data", "bytes"
            wrapper.results[0] = ("data", "bytes")
            copy = [" " * indent + "data = returned[: size.value]"]
        else:
            group, annotation = ("string", "bytes | None") if kind.pointers else (_INTEGERS[kind.base][2:], "int")
            wrapper.results.insert(0, ("returned", annotation))
        opening = f"returned: {annotation} = call.{group}.{function.name}("
        return _wrapped(indent, opening, wrapper.arguments, ")") + copy

    def function(self, function: Function) -> list[str]:
        wrapper = _Wrapper()
        self.add_parameters(wrapper, function)
        body = self.call(wrapper, function, 8 if wrapper.mutexes else 4)
        if wrapper.mutexes:
            body.insert(0, f"    with {', '.join(wrapper.mutexes)}:")
        expressions, types = (", ".join(result[part] for result in wrapper.results) for part in (0, 1))
        returns = f"tuple[{types}]" if len(wrapper.results) > 1 else types or "None"
        lines = _wrapped(0, f"def {function.name.removeprefix('gjc_')}(", wrapper.parameters, f") -> {returns}:")
        lines += [f"    {line}" for line in wrapper.setup] + body
        return lines + [f"    return {expressions}"] * bool(expressions)

    def classes(self, opaque: str) -> list[list[str]]:
        name = _class_name(opaque)
        blocks = [[f"class {name}({'Guarded' * (opaque in self.guarded)}Pointer):", "    pass"]]
        if f"{opaque}_free" in self.frees:
            finalizer = "freed_directly_by" if opaque in _NEVER_KEPT else "freed_by"
            blocks.append([f"class Owned{name}({name}):", f'    __del__ = {finalizer}("{opaque}_free")'])
        return blocks

    def imports(self, header: Header, code: str) -> list[str]:
        modules = {"ctypes": ["byref", *_CTYPES], ".._errors": ["taken"], ".._library": _SUPPORT}
        for other in self.api.headers:
            if other is not header:
                modules[f".{other.name}"] = [owned + _class_name(t) for t in other.types for owned in ("", "Owned")]
        words, lines = set(re.findall(r"(?<![.\w])\w+", code)), []
        for module, names in modules.items():
            used = [name for name in names if name in words]
            line = f"from {module} import {', '.join(used)}"
            if used:
                lines += [line] if len(line) <= _WIDTH else _wrapped(0, f"from {module} import (", used, ")")
        return lines

    def module(self, header: Header) -> str:
        blocks = [block for opaque in header.types for block in self.classes(opaque)]
        blocks += [self.function(function) for function in header.functions if not function.name.endswith("_free")]
        code = "\n\n\n".join("\n".join(block) for block in blocks)
        constants = [f"{each.name.removeprefix('GJC_')} = {json.dumps(each.value)}" for each in header.constants]
        top = [[f"# {NOTICE}", "from __future__ import annotations"], self.imports(header, code), constants]
        return "\n\n".join("\n".join(lines) for lines in top if lines) + f"\n\n\n{code}\n"


def emit(api: Api) -> dict[str, str]:
    emitter = _Emitter(api)
    files = {f"{_DIRECTORY}/{header.name}.py": emitter.module(header) for header in api.headers}
    return {f"{_DIRECTORY}/__init__.py": f"# {NOTICE}\n", **files}
