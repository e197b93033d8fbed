"""The crate gjc-sys: one module for each header."""

from __future__ import annotations

import re

from generator import model

DIRECTORY = "bindings/rust/gjc-sys/src"
SCALARS = {
    "void": "c_void",
    "char": "c_char",
    "int32_t": "i32",
    "uint32_t": "u32",
    "int64_t": "i64",
    "uint64_t": "u64",
    "size_t": "usize",
}


def spell(kind: model.Type) -> str:
    text = SCALARS.get(kind.base, kind.base)
    for is_const in (kind.const, kind.const_items)[: kind.pointers]:
        text = f"*{'const' if is_const else 'mut'} {text}"
    return text


def comment(doc: str, marker: str) -> list[str]:
    """Outside code spans, rustdoc would read brackets and stars as markup."""
    escaped = re.sub(r"`[^`]*`|[][<>*\\]", lambda found: found[0] if len(found[0]) > 1 else "\\" + found[0], doc)
    return [f"{marker} {line}".rstrip() for line in escaped.splitlines()]


def constant_type(constant: model.Constant) -> str:
    """A C macro has no type. These are as most functions take them, but flags need a cast to u32."""
    if isinstance(constant.value, str):
        return "&str"
    return "i32" if -(2**31) <= constant.value < 2**31 else "i64"


def declare(function: model.Function) -> str:
    # A raw name is right for any parameter, whichever words Rust reserves.
    parameters = ", ".join(f"r#{parameter.name}: {spell(parameter.type)}" for parameter in function.parameters)
    returns = "" if function.returns == model.Type("void") else f" -> {spell(function.returns)}"
    return f"    pub fn {function.name}({parameters}){returns};"


def module(header: model.Header) -> str:
    lines = [f"// {model.NOTICE}", *comment(header.doc, "//!"), "use crate::*;", ""]
    for constant in header.constants:
        value = f'"{constant.value}"' if isinstance(constant.value, str) else constant.value
        lines += [*comment(constant.doc, "///"), f"pub const {constant.name}: {constant_type(constant)} = {value};"]
    for name in header.types:
        lines += ["", "#[repr(C)]", "#[derive(Debug)]", f"pub struct {name}([u8; 0], Opaque);"]
    lines += ["", 'extern "C" {']
    for function in header.functions:
        lines += [*comment(function.doc, "    ///"), declare(function)]
    return "\n".join([*lines, "}", ""])


def emit(api: model.Api) -> dict[str, str]:
    headers = [header for header in api.headers if header.functions]
    lines = [
        f"// {model.NOTICE}",
        "//! Every constant, type and function of libgjc's C interface. The crate `gjc` has the safe types.",
        "#![allow(non_camel_case_types)]",
        "",
        "use std::marker::{PhantomData, PhantomPinned};",
        "use std::os::raw::{c_char, c_void};",
        "",
        "pub type gjc_status = i32;",
        "type Opaque = PhantomData<(*mut u8, PhantomPinned)>;",
        "",
    ]
    for header in headers:
        lines += ["#[rustfmt::skip]", f"pub mod {header.name};", f"pub use {header.name}::*;"]
    files = {f"{DIRECTORY}/{header.name}.rs": module(header) for header in headers}
    return {**files, f"{DIRECTORY}/lib.rs": "\n".join([*lines, ""])}
