# Made by bindings/generate from include/gjc. Do not edit.
from __future__ import annotations

from ctypes import byref, c_char_p, c_int32, c_size_t, c_void_p
from .._errors import taken
from .._library import (
    Data,
    GuardedPointer,
    Pointer,
    call,
    freed_by,
    take_data,
    take_string,
    to_int64,
    to_size_t,
    to_uint32,
)
from .base import Cancel, Report, OwnedReport

FILE_ANY_TYPE = 1
FILE_NO_SYNC = 2
FILE_NO_SYMLINKS = 4
FILE_ONE_LINK = 8
FILE_OWNED = 16
FILE_BY_CONTENT = 32
FILE_DRY_RUN = 64
FILE_NO_RESUME = 128
FIELD_KIND = 1
FIELD_DEVICE = 2
FIELD_INODE = 4
FIELD_LINKS = 8
FIELD_SIZE = 16
FIELD_MTIME = 32
FIELD_SHA256 = 64
FIELD_PARENT = 128
FIELD_BIRTH = 256
FIELD_GENERATION = 512
IMAGE_UNKNOWN = 0
IMAGE_PRESENT = 1
IMAGE_GONE = 2
IMAGE_REPLACED = 3


class FileIdentity(Pointer):
    pass


class OwnedFileIdentity(FileIdentity):
    __del__ = freed_by("gjc_file_identity_free")


class Root(Pointer):
    pass


class OwnedRoot(Root):
    __del__ = freed_by("gjc_root_free")


class Tree(Pointer):
    pass


class OwnedTree(Tree):
    __del__ = freed_by("gjc_tree_free")


class Image(GuardedPointer):
    pass


class OwnedImage(Image):
    __del__ = freed_by("gjc_image_free")


def file_identify(path: bytes | None, flags: int) -> FileIdentity:
    identity = OwnedFileIdentity()
    error = c_void_p()
    status = call.status.gjc_file_identify(path, to_uint32(flags), byref(identity), byref(error))
    if status:
        raise taken(error)
    return identity


def file_identity_compare(a: FileIdentity | None, b: FileIdentity | None) -> int:
    returned: int = call.uint32.gjc_file_identity_compare(a, b)
    return returned


def file_identity_sha256(identity: FileIdentity | None) -> bytes | None:
    returned: bytes | None = call.string.gjc_file_identity_sha256(identity)
    return returned


def file_identity_size(identity: FileIdentity | None) -> int:
    returned: int = call.uint64.gjc_file_identity_size(identity)
    return returned


def file_identity_to_json(identity: FileIdentity | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_file_identity_to_json(identity, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def file_identity_from_json(json: bytes | None) -> FileIdentity:
    identity = OwnedFileIdentity()
    error = c_void_p()
    status = call.status.gjc_file_identity_from_json(json, to_size_t(len(json or b"")), byref(identity), byref(error))
    if status:
        raise taken(error)
    return identity


def file_verify(path: bytes | None, identity: FileIdentity | None) -> None:
    error = c_void_p()
    status = call.status.gjc_file_verify(path, identity, byref(error))
    if status:
        raise taken(error)


def file_unlink(path: bytes | None, identity: FileIdentity | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_unlink(path, identity, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def file_detach(path: bytes | None, identity: FileIdentity | None, aside: bytes | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_detach(path, identity, aside, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def file_restore(path: bytes | None, identity: FileIdentity | None, aside: bytes | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_restore(path, identity, aside, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def file_publish(path: bytes | None, data: bytes | None, mode: int, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_publish(
        path, data, to_size_t(len(data or b"")), to_uint32(mode), to_uint32(flags), byref(error)
    )
    if status:
        raise taken(error)


def file_publish_from(path: bytes | None, source: bytes | None, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_publish_from(path, source, to_uint32(flags), byref(error))
    if status:
        raise taken(error)


def file_replace(path: bytes | None, data: bytes | None, mode: int, flags: int) -> None:
    error = c_void_p()
    status = call.status.gjc_file_replace(
        path, data, to_size_t(len(data or b"")), to_uint32(mode), to_uint32(flags), byref(error)
    )
    if status:
        raise taken(error)


def file_sweep(directory: bytes | None, flags: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_file_sweep(directory, to_uint32(flags), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def root_open(path: bytes | None) -> Root:
    root = OwnedRoot()
    error = c_void_p()
    status = call.status.gjc_root_open(path, byref(root), byref(error))
    if status:
        raise taken(error)
    return root


def root_read(
    root: Root | None, relative: bytes | None, limit: int, flags: int, wants_identity: bool
) -> tuple[bytes, FileIdentity]:
    data = Data()
    size = c_size_t()
    identity = OwnedFileIdentity()
    error = c_void_p()
    status = call.status.gjc_root_read(
        root,
        relative,
        to_size_t(limit),
        to_uint32(flags),
        byref(data),
        byref(size),
        byref(identity) if wants_identity else None,
        byref(error),
    )
    if status:
        raise taken(error)
    return take_data(data, size.value), identity


def tree_snapshot(path: bytes | None, flags: int) -> Tree:
    tree = OwnedTree()
    error = c_void_p()
    status = call.status.gjc_tree_snapshot(path, to_uint32(flags), byref(tree), byref(error))
    if status:
        raise taken(error)
    return tree


def tree_to_json(tree: Tree | None) -> bytes:
    json = c_char_p()
    error = c_void_p()
    status = call.status.gjc_tree_to_json(tree, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def tree_from_json(json: bytes | None) -> Tree:
    tree = OwnedTree()
    error = c_void_p()
    status = call.status.gjc_tree_from_json(json, to_size_t(len(json or b"")), byref(tree), byref(error))
    if status:
        raise taken(error)
    return tree


def tree_compare(path: bytes | None, tree: Tree | None, flags: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_tree_compare(path, tree, to_uint32(flags), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def tree_remove(path: bytes | None, tree: Tree | None, flags: int) -> Report:
    report = OwnedReport()
    error = c_void_p()
    status = call.status.gjc_tree_remove(path, tree, to_uint32(flags), byref(report), byref(error))
    if status:
        raise taken(error)
    return report


def image_self() -> Image:
    image = OwnedImage()
    error = c_void_p()
    status = call.status.gjc_image_self(byref(image), byref(error))
    if status:
        raise taken(error)
    return image


def image_identify(path: bytes | None) -> Image:
    image = OwnedImage()
    error = c_void_p()
    status = call.status.gjc_image_identify(path, byref(image), byref(error))
    if status:
        raise taken(error)
    return image


def image_open(path: bytes | None) -> Image:
    image = OwnedImage()
    error = c_void_p()
    status = call.status.gjc_image_open(path, byref(image), byref(error))
    if status:
        raise taken(error)
    return image


def image_path(image: Image) -> bytes | None:
    with image.mutex:
        returned: bytes | None = call.string.gjc_image_path(image)
    return returned


def image_to_json(image: Image) -> bytes:
    json = c_char_p()
    error = c_void_p()
    with image.mutex:
        status = call.status.gjc_image_to_json(image, byref(json), byref(error))
    if status:
        raise taken(error)
    return take_string(json)


def image_from_json(json: bytes | None) -> Image:
    image = OwnedImage()
    error = c_void_p()
    status = call.status.gjc_image_from_json(json, to_size_t(len(json or b"")), byref(image), byref(error))
    if status:
        raise taken(error)
    return image


def image_set_cancel(image: Image, cancel: Cancel | None) -> None:
    with image.mutex:
        call.nothing.gjc_image_set_cancel(image, cancel)


def image_probe(image: Image, timeout_ms: int) -> tuple[int, bytes | None]:
    state = c_int32()
    reason = c_char_p()
    error = c_void_p()
    with image.mutex:
        status = call.status.gjc_image_probe(image, to_int64(timeout_ms), byref(state), byref(reason), byref(error))
    if status:
        raise taken(error)
    return state.value, reason.value
