# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_size_t, c_void_p
from .._errors import taken
from .._library import (
    Data,
    Pointer,
    call,
    freed_by,
    lent,
    take_data,
    take_string,
    to_int32,
    to_int64,
    to_size_t,
    to_uint32,
)
from .base import Cancel, Report
from .value import Value, OwnedValue
from .watch import Watch

LAYOUT_GJC = 1
LAYOUT_AGENTS = 2
LAYOUT_CLAUDE = 4
LAYOUT_CODEX = 8
LAYOUT_GEMINI = 16
LAYOUT_OPENCODE = 32
LAYOUT_CURSOR = 64
LAYOUT_COPILOT = 128
LAYOUT_PI = 256
LAYOUT_ALL = 511
LAYOUT_NESTED = 65536
VALIDATE_STRICT = 1
SOURCE_ALL = 0
SOURCE_PROJECT = 1
SOURCE_USER = 2
PROFILE_DETECT = 0
PROFILE_DEFAULT = 1
PROFILE_CUSTOM = 2
POLICY_NO_SETTINGS = 1
POLICY_DISABLED = 2
POLICY_DISTRUST_PROJECT = 4
POLICY_DISTRUST_USER = 8
RULE_INCLUDE = 1
RULE_IGNORE = 2
RULE_DISABLE = 3
RULE_CUSTOM_DIRECTORY = 4


class CatalogOptions(Pointer):
    pass


class OwnedCatalogOptions(CatalogOptions):
    __del__ = freed_by("gjc_catalog_options_free")


class Catalog(Pointer):
    pass


class OwnedCatalog(Catalog):
    __del__ = freed_by("gjc_catalog_free")


class Page(Pointer):
    pass


class OwnedPage(Page):
    __del__ = freed_by("gjc_page_free")


class Skill(Pointer):
    pass


def catalog_options_new() -> CatalogOptions:
    options = OwnedCatalogOptions()
    error = c_void_p()
    status = call.status.gjc_catalog_options_new(byref(options), byref(error))
    if status:
        raise taken(error)
    return options


def catalog_options_set_directory(options: CatalogOptions | None, path: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_directory(options, path, byref(error))
    if status:
        raise taken(error)


def catalog_options_set_home(options: CatalogOptions | None, path: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_home(options, path, byref(error))
    if status:
        raise taken(error)


def catalog_options_set_agent_directory(options: CatalogOptions | None, path: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_agent_directory(options, path, byref(error))
    if status:
        raise taken(error)


def catalog_options_set_profile(options: CatalogOptions | None, profile: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_profile(options, to_int32(profile), byref(error))
    if status:
        raise taken(error)


def catalog_options_set_layouts(options: CatalogOptions | None, layouts: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_layouts(options, to_uint32(layouts), byref(error))
    if status:
        raise taken(error)


def catalog_options_set_source(options: CatalogOptions | None, source: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_source(options, to_int32(source), byref(error))
    if status:
        raise taken(error)


def catalog_options_set_policy(options: CatalogOptions | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_policy(options, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def catalog_options_add_rule(options: CatalogOptions | None, kind: int, text: bytes | None) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_add_rule(options, to_int32(kind), text, byref(error))
    if status:
        raise taken(error)


def catalog_options_add_root(options: CatalogOptions | None, path: bytes | None, source: int, depth: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_add_root(options, path, to_int32(source), to_int32(depth), byref(error))
    if status:
        raise taken(error)


def catalog_options_add_bundled(
    options: CatalogOptions | None, name: bytes | None, description: bytes | None, body: bytes | None
) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_add_bundled(options, name, description, body, byref(error))
    if status:
        raise taken(error)


def catalog_options_set_threads(options: CatalogOptions | None, count: int) -> None:
    error = c_void_p()
    status = call.status.gjc_catalog_options_set_threads(options, to_int32(count), byref(error))
    if status:
        raise taken(error)


def catalog_options_set_cancel(options: CatalogOptions | None, cancel: Cancel | None) -> None:
    call.nothing.gjc_catalog_options_set_cancel(options, cancel)


def catalog_scan(options: CatalogOptions | None) -> Catalog:
    catalog = OwnedCatalog()
    error = c_void_p()
    status = call.status.gjc_catalog_scan(options, byref(catalog), byref(error))
    if status:
        raise taken(error)
    return catalog


def catalog_refresh(catalog: Catalog | None, cancel: Cancel | None) -> Catalog:
    fresh = OwnedCatalog()
    error = c_void_p()
    status = call.status.gjc_catalog_refresh(catalog, cancel, byref(fresh), byref(error))
    if status:
        raise taken(error)
    return fresh


def catalog_watch(catalog: Catalog | None, watch: Watch, tag: int) -> None:
    error = c_void_p()
    with watch.mutex:
        status = call.status.gjc_catalog_watch(catalog, watch, to_int64(tag), byref(error))
    if status:
        raise taken(error)


def catalog_count(catalog: Catalog | None) -> int:
    returned: int = call.size_t.gjc_catalog_count(catalog)
    return returned


def catalog_skill(catalog: Catalog | None, index: int) -> Skill:
    returned: int | None = call.address.gjc_catalog_skill(catalog, to_size_t(index))
    return lent(Skill, returned, catalog)


def catalog_find(catalog: Catalog | None, name: bytes | None) -> Skill:
    skill = c_void_p()
    error = c_void_p()
    status = call.status.gjc_catalog_find(catalog, name, byref(skill), byref(error))
    if status:
        raise taken(error)
    return lent(Skill, skill.value, catalog)


def catalog_diagnostics(catalog: Catalog | None) -> Report:
    returned: int | None = call.address.gjc_catalog_diagnostics(catalog)
    return lent(Report, returned, catalog)


def catalog_roots(catalog: Catalog | None) -> Report:
    returned: int | None = call.address.gjc_catalog_roots(catalog)
    return lent(Report, returned, catalog)


def catalog_page(catalog: Catalog | None, query: bytes | None, offset: int, limit: int) -> Page:
    page = OwnedPage()
    error = c_void_p()
    status = call.status.gjc_catalog_page(catalog, query, to_int64(offset), to_int64(limit), byref(page), byref(error))
    if status:
        raise taken(error)
    return page


def page_count(page: Page | None) -> int:
    returned: int = call.size_t.gjc_page_count(page)
    return returned


def page_skill(page: Page | None, index: int) -> Skill:
    returned: int | None = call.address.gjc_page_skill(page, to_size_t(index))
    return lent(Skill, returned, page)


def page_matching(page: Page | None) -> int:
    returned: int = call.int64.gjc_page_matching(page)
    return returned


def page_next_offset(page: Page | None) -> int:
    returned: int = call.int64.gjc_page_next_offset(page)
    return returned


def page_message_count(page: Page | None) -> int:
    returned: int = call.size_t.gjc_page_message_count(page)
    return returned


def page_message(page: Page | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_page_message(page, to_size_t(index))
    return returned


def page_notice(page: Page | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_page_notice(page)
    return returned


def page_to_json(page: Page | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_page_to_json(page, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def skill_name(skill: Skill | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_name(skill)
    return returned


def skill_description(skill: Skill | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_description(skill)
    return returned


def skill_source(skill: Skill | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_source(skill)
    return returned


def skill_path(skill: Skill | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_path(skill)
    return returned


def skill_directory(skill: Skill | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_directory(skill)
    return returned


def skill_condition_count(skill: Skill | None) -> int:
    returned: int = call.size_t.gjc_skill_condition_count(skill)
    return returned


def skill_condition(skill: Skill | None, index: int) -> bytes | None:
    returned: bytes | None = call.string.gjc_skill_condition(skill, to_size_t(index))
    return returned


def skill_is_hidden(skill: Skill | None) -> int:
    returned: int = call.int32.gjc_skill_is_hidden(skill)
    return returned


def skill_frontmatter(skill: Skill | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_skill_frontmatter(skill, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def skill_read_body(skill: Skill | None) -> bytes:
    body = Data()
    size = c_size_t()
    error = c_void_p()
    status = call.status.gjc_skill_read_body(skill, byref(body), byref(size), byref(error))
    if status:
        raise taken(error)
    return take_data(body, size.value)


def skill_to_json(skill: Skill | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_skill_to_json(skill, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def skills_validate(path: bytes | None, flags: int) -> Value:
    result = OwnedValue()
    error = c_void_p()
    status = call.status.gjc_skills_validate(path, to_uint32(flags), byref(result), byref(error))
    if status:
        raise taken(error)
    return result
