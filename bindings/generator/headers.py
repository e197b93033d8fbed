"""Reads the public headers. What it does not understand is an error, so that nothing is left out unnoticed."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from .model import SCALARS, Api, Constant, Function, Header, Parameter, Type

_COMMENT = r"/\*(?:[^*]|\*(?!/))*\*/"
_DECLARATION = re.compile(
    rf"""(?P<above>{_COMMENT}\n)?
    (?: \#define\ (?P<constant>GJC_\w+)\ +(?P<value>"[^"]*"|\(-\d+\)|0x[0-9a-fA-F]+|\d+)
      | typedef\ struct\ (?P<type>gjc_\w+)\ (?P=type);
      | GJC_API\ (?P<head>[^(;]+)\((?P<parameters>[^();]*)\);
      | \#(?:include|ifn?def|endif).* | \#define\ GJC_\w+_H
      | \#(?:el)?if\ !defined\(GJC_API\).* | \#define\ GJC_API\b.*
      | extern\ "C"\ \{{ | \}} | typedef\ int32_t\ gjc_status; |
    )\ *(?P<beside>{_COMMENT})?\n""",
    re.VERBOSE,
)
_TYPED_NAME = re.compile(r"(const )?(\w+) ?(\*const \*|\*{0,2}) ?\b(\w+)")


class HeaderError(Exception):
    """A header has something that the model cannot express."""


def _comment_text(comment: str | None) -> str:
    lines = (comment or "").strip()[2:-2].splitlines()
    return "\n".join(re.sub(r"^ *\*? ?", "", line).rstrip() for line in lines).strip()


def _typed_name(text: str) -> Parameter:
    match = _TYPED_NAME.fullmatch(" ".join(text.split()))
    if not match or not (match[2] in SCALARS or match[2].startswith("gjc_")):
        raise HeaderError(f"cannot bind `{text.strip()}`")
    const, base, stars, name = match.groups()
    return Parameter(name, Type(base, stars.count("*"), bool(const), "const" in stars))


def _function(head: str, parameters: str, doc: str) -> Function:
    declared = _typed_name(head)
    listed = [] if parameters == "void" else parameters.split(",")
    return Function(declared.name, declared.type, tuple(map(_typed_name, listed)), doc)


def _read_header(path: Path) -> Header:
    text = path.read_text(encoding="utf-8")
    constants, types, functions = [], [], []
    position = 0
    while position < len(text):
        match = _DECLARATION.match(text, position)
        if not match:
            raise HeaderError(f"{path}: cannot read `{text[position:].splitlines()[0]}`")
        position = match.end()
        doc = _comment_text(match["beside"] or match["above"])
        if match["constant"]:
            constants.append(Constant(match["constant"], ast.literal_eval(match["value"]), doc))
        elif match["type"]:
            types.append(match["type"])
        elif match["head"]:
            functions.append(_function(match["head"], match["parameters"], doc))
    opening = re.match(_COMMENT, text)
    doc = _comment_text(opening[0] if opening else None)
    return Header(path.stem, doc, tuple(constants), tuple(types), tuple(functions))


def read(directory: Path) -> Api:
    """The model of every header in `directory` that declares something."""
    headers = map(_read_header, sorted(directory.glob("*.h")))
    return Api(tuple(header for header in headers if header.functions or header.constants))
