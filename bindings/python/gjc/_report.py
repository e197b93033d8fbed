"""What a call did or found, path by path."""

from __future__ import annotations

from typing import NamedTuple, Optional

from ._native import base as c
from ._text import py_path, py_text, py_text_or_none


class ReportEntry(NamedTuple):
    outcome: str
    path: str
    reason: Optional[str]


class Report(list[ReportEntry]):
    """A list of entries. The call that makes one names its outcomes."""

    def paths(self, outcome: str) -> list[str]:
        """The paths or names that have this outcome."""
        return [entry.path for entry in self if entry.outcome == outcome]


def py_report(report: c.Report) -> Report:
    return Report(
        ReportEntry(
            py_text(c.report_outcome(report, index)),
            py_path(c.report_path(report, index)),
            py_text_or_none(c.report_reason(report, index)),
        )
        for index in range(c.report_count(report))
    )
