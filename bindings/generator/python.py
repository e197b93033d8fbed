"""The declarations for the Python package."""

from __future__ import annotations

import json

from .model import NOTICE, Api


def _constants(api: Api) -> str:
    lines = [f"# {NOTICE}"]
    for header in api.headers:
        if header.constants:
            lines += ["", f"# {header.name}.h"]
        lines += [f"{each.name.removeprefix('GJC_')} = {json.dumps(each.value)}" for each in header.constants]
    return "\n".join(lines) + "\n"


def emit(api: Api) -> dict[str, str]:
    return {"bindings/python/gjc/_constants.py": _constants(api)}
