"""Finding agent skills, which are directories that hold a SKILL.md."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Optional

from ._errors import NotFound
from ._handle import Handle
from ._json import Facts, py_facts, py_json, py_value
from ._native import skills as c
from ._native.base import Cancel
from ._report import Report, py_report
from ._text import Path, c_path, c_path_or_null, c_text, c_text_or_null, chosen, listed, py_path, py_text
from ._waiting import Call, Wait, both

if TYPE_CHECKING:
    from ._watch import Watch

_LAYOUTS = {name.removeprefix("LAYOUT_").lower(): bit for name, bit in vars(c).items() if name.startswith("LAYOUT_")}
_SOURCES = {"all": c.SOURCE_ALL, "project": c.SOURCE_PROJECT, "user": c.SOURCE_USER}
_PROFILES = {"detect": c.PROFILE_DETECT, "default": c.PROFILE_DEFAULT, "custom": c.PROFILE_CUSTOM}


class SkillRoot(NamedTuple):
    """A directory of skills. A `depth` above 1 allows category folders in it."""

    path: Path
    source: Literal["project", "user"] = "user"
    depth: int = 1


class BundledSkill(NamedTuple):
    """A skill of the host's own, whose name no file can take."""

    name: str
    description: str
    body: Optional[str] = None


class Skill:
    """A skill as it was at the scan. It stays valid after its catalog is closed."""

    __slots__ = ("_skill",)

    def __init__(self, skill: c.Skill) -> None:
        self._skill = skill

    @property
    def name(self) -> str:
        """It may hold any character, so never build a path or a command from it."""
        return py_text(c.skill_name(self._skill))

    @property
    def description(self) -> str:
        return py_text(c.skill_description(self._skill))

    @property
    def source(self) -> str:
        """One of "bundled", "project" and "user"."""
        return py_text(c.skill_source(self._skill))

    @property
    def path(self) -> str:
        return py_path(c.skill_path(self._skill))

    @property
    def directory(self) -> str:
        return py_path(c.skill_directory(self._skill))

    @property
    def conditions(self) -> list[str]:
        """When to use it."""
        return [py_text(c.skill_condition(self._skill, i)) for i in range(c.skill_condition_count(self._skill))]

    @property
    def hidden(self) -> bool:
        """Whether it asks to be left out of a prompt."""
        return bool(c.skill_is_hidden(self._skill))

    @property
    def frontmatter(self) -> Facts:
        facts: Facts = py_json(c.skill_frontmatter(self._skill))
        return facts

    def read_body(self) -> str:
        """What follows the frontmatter now. Raises Mismatch if that has changed since the scan."""
        return py_text(c.skill_read_body(self._skill))

    def to_dict(self) -> Facts:
        return py_facts(c.skill_to_json(self._skill))

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a gjc.Skill cannot be copied or pickled: use to_dict()")

    def __repr__(self) -> str:
        return f"<gjc.Skill {self.name!r}>"


class Catalog(Handle[c.Catalog]):
    """The skills in these roots or, with none, in Gajae Code's locations. It never changes; see refresh().

    `layouts` names the agents whose conventions to follow, such as "claude", "codex" or "all", and "nested".
    `directory` is where the search for a project starts. `include` and `ignore` are globs, and `disable` has names.
    """

    def __init__(
        self,
        *roots: Path | SkillRoot,
        layouts: Iterable[str] | None = None,
        directory: Path | None = None,
        home: Path | None = None,
        agent_directory: Path | None = None,
        profile: Literal["detect", "default", "custom"] = "detect",
        source: Literal["all", "project", "user"] = "all",
        include: Iterable[str] = (),
        ignore: Iterable[str] = (),
        disable: Iterable[str] = (),
        custom_directories: Iterable[Path] = (),
        bundled: Iterable[BundledSkill] = (),
        read_settings: bool = True,
        enabled: bool = True,
        trust_project: bool = True,
        trust_user: bool = True,
        threads: int = 1,
        _cancel: Cancel | None = None,
    ) -> None:
        options = c.catalog_options_new()
        for root in roots:
            path, level, depth = root if isinstance(root, SkillRoot) else SkillRoot(root)
            c.catalog_options_add_root(options, c_path(path), chosen(level, _SOURCES), depth)
        if layouts is not None:
            bits = 0
            for layout in listed(layouts):
                bits |= chosen(layout, _LAYOUTS)
            c.catalog_options_set_layouts(options, bits)
        c.catalog_options_set_directory(options, c_path_or_null(directory))
        c.catalog_options_set_home(options, c_path_or_null(home))
        c.catalog_options_set_agent_directory(options, c_path_or_null(agent_directory))
        c.catalog_options_set_profile(options, chosen(profile, _PROFILES))
        c.catalog_options_set_source(options, chosen(source, _SOURCES))
        for kind, texts in (c.RULE_INCLUDE, include), (c.RULE_IGNORE, ignore), (c.RULE_DISABLE, disable):
            for text in listed(texts):
                c.catalog_options_add_rule(options, kind, c_text(text))
        for path in listed(custom_directories):
            c.catalog_options_add_rule(options, c.RULE_CUSTOM_DIRECTORY, c_path(path))
        for name, description, body in listed(bundled):
            c.catalog_options_add_bundled(options, c_text(name), c_text(description), c_text_or_null(body))
        policy = (0 if read_settings else c.POLICY_NO_SETTINGS) | (0 if enabled else c.POLICY_DISABLED)
        policy |= (0 if trust_project else c.POLICY_DISTRUST_PROJECT) | (0 if trust_user else c.POLICY_DISTRUST_USER)
        c.catalog_options_set_policy(options, policy)
        c.catalog_options_set_threads(options, threads)
        c.catalog_options_set_cancel(options, _cancel)
        self._pointer = c.catalog_scan(options)

    @classmethod
    async def scan_async(cls, *roots: Path | SkillRoot, **options: Any) -> Catalog:
        """As Catalog(), for asyncio."""
        return await Call(lambda timeout_ms, cancel: cls(*roots, **options, _cancel=cancel), 0).run_async()

    def _refresh(self) -> Wait[Catalog]:
        """Scans again, and reads only what changed. Gives this same object if nothing did."""
        pointer = self._pointer

        def attempt(timeout_ms: int, cancel: Cancel | None) -> Catalog:
            fresh = c.catalog_refresh(pointer, cancel)
            return self if fresh.value == pointer.value else self._around(fresh)

        return Call(attempt, 0)

    refresh, refresh_async = both(_refresh)

    def __len__(self) -> int:
        return c.catalog_count(self._pointer)

    def __iter__(self) -> Iterator[Skill]:
        """In the order of their names."""
        pointer = self._pointer
        return (Skill(c.catalog_skill(pointer, index)) for index in range(len(self)))

    def __contains__(self, name: str) -> bool:
        try:
            return bool(self.find(name))
        except NotFound:
            return False

    def find(self, name: str) -> Skill:
        """The skill of that name, in any letter case. NotFound has the diagnostics that may say why not."""
        return Skill(c.catalog_find(self._pointer, c_text(name)))

    def page(self, query: str = "", offset: int = 0, limit: int = 0) -> Facts:
        """A page as Gajae Code prints it: "candidates", "matching", "offset", "diagnostics" and maybe "nextOffset"."""
        return py_facts(c.page_to_json(c.catalog_page(self._pointer, c_text(query), offset, limit)))

    def pages(self, query: str = "", limit: int = 0) -> Iterator[Facts]:
        """Every page of the matches."""
        offset: int | None = 0
        while offset is not None:
            page = self.page(query, offset, limit)
            offset = page.get("nextOffset")
            yield page

    def search(self, query: str) -> Iterator[Skill]:
        """Every skill that matches."""
        offset = 0
        while offset >= 0:
            page = c.catalog_page(self._pointer, c_text(query), offset, 50)
            yield from (Skill(c.page_skill(page, index)) for index in range(c.page_count(page)))
            offset = c.page_next_offset(page)

    @property
    def diagnostics(self) -> Report:
        """What could not be loaded, or is doubtful. Each outcome is a code such as "no_description"."""
        return py_report(c.catalog_diagnostics(self._pointer))

    @property
    def roots(self) -> Report:
        """Where it looked. The outcomes are "scanned", "missing", "skipped" and "settings"."""
        return py_report(c.catalog_roots(self._pointer))

    def watch(self, *, into: Watch | None = None, tag: Hashable = None) -> Watch:
        """Makes a watch, or a new one, report whenever refresh() may give another catalog."""
        from ._watch import added

        return added(into, tag, partial(c.catalog_watch, self._pointer))


def validate_skills(path: Path, *, strict: bool = False) -> Facts:
    """Checks a skill, or all in a directory, against the Agent Skills specification. See "valid" and "problems"."""
    result: Facts = py_value(c.skills_validate(c_path(path), c.VALIDATE_STRICT if strict else 0))
    return result
