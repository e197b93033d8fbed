"""What the public headers declare."""

from __future__ import annotations

from dataclasses import dataclass

NOTICE = "Made by bindings/generate from include/gjc. Do not edit."

SCALARS = ("void", "char", "gjc_status", "int32_t", "uint32_t", "int64_t", "uint64_t", "size_t")


@dataclass(frozen=True)
class Type:
    """One of SCALARS or an opaque type, behind `pointers` levels of pointer."""

    base: str
    pointers: int = 0
    const: bool = False  # the base is const: `const char *`
    const_items: bool = False  # the inner pointer is const, which marks an array to read: `gjc_lock *const *`

    @property
    def is_opaque(self) -> bool:
        return self.base not in SCALARS

    @property
    def is_result(self) -> bool:
        """Whether a parameter of this type is written by the call: `int64_t *`, `char **`, `gjc_lock **`."""
        if self.pointers == 2:
            return not self.const_items
        return self.pointers == 1 and not (self.const or self.is_opaque or self.base in ("void", "char"))

    def __str__(self) -> str:
        """The type as C spells it."""
        stars = "*const *" if self.const_items else "*" * self.pointers
        return f"{'const ' if self.const else ''}{self.base} {stars}".rstrip()


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    name: str
    returns: Type
    parameters: tuple[Parameter, ...]  # all of them, including the last one, `error`
    doc: str

    @property
    def can_fail(self) -> bool:
        """Whether it returns a status and ends with `gjc_error **error`."""
        return bool(self.parameters) and self.parameters[-1].type == Type("gjc_error", 2)


@dataclass(frozen=True)
class Constant:
    name: str
    value: int | str
    doc: str


@dataclass(frozen=True)
class Header:
    name: str  # "lock" for lock.h
    doc: str
    constants: tuple[Constant, ...]
    types: tuple[str, ...]  # opaque
    functions: tuple[Function, ...]


@dataclass(frozen=True)
class Api:
    """Headers are in the order of their names, and their content is in its own order.

    A doc is the comment's text, with its line breaks and without its markers. It may be empty.
    """

    headers: tuple[Header, ...]

    @property
    def constants(self) -> list[Constant]:
        return [constant for header in self.headers for constant in header.constants]

    @property
    def types(self) -> list[str]:
        return [name for header in self.headers for name in header.types]

    @property
    def functions(self) -> list[Function]:
        return [function for header in self.headers for function in header.functions]
