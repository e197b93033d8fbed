"""Whether a path still leads to a program."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, Optional

from ._handle import Handle
from ._native import file as c
from ._native.base import Cancel
from ._text import Data, Path, c_data, c_path, py_path, py_text_or_none
from ._waiting import Call, Wait, both

ImageState = Literal["present", "gone", "replaced", "unknown"]
_STATES: dict[int, ImageState] = {c.IMAGE_PRESENT: "present", c.IMAGE_GONE: "gone", c.IMAGE_REPLACED: "replaced"}


class ImageVerdict(NamedTuple):
    state: ImageState
    reason: Optional[str]


class Image(Handle[c.Image]):
    """The program that `path` leads to now or, without one, the program that this process runs."""

    def __init__(self, path: Path | None = None) -> None:
        self._pointer = c.image_self() if path is None else c.image_identify(c_path(path))

    @classmethod
    def from_path(cls, path: Path) -> Image:
        """An image that is only a path, as Gajae Code publishes one. Any executable file there is "present"."""
        return cls._around(c.image_open(c_path(path)))

    @classmethod
    def from_json(cls, text: Data) -> Image:
        return cls._around(c.image_from_json(c_data(text)))

    def to_json(self) -> str:
        """Text to store, for any process to read with from_json(). An image can also be pickled."""
        return c.image_to_json(self._pointer).decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    @property
    def path(self) -> str:
        return py_path(c.image_path(self._pointer))

    def _probe(self, timeout: float | None = 1) -> Wait[ImageVerdict]:
        """Looks at the path. On a hung mount the state is "unknown" after `timeout`."""
        image = self._pointer

        def attempt(timeout_ms: int, cancel: Cancel | None) -> ImageVerdict:
            with image.mutex:
                c.image_set_cancel(image, cancel)
                state, reason = c.image_probe(image, timeout_ms)
            return ImageVerdict(_STATES.get(state, "unknown"), py_text_or_none(reason))

        return Call(attempt, timeout, self, first_ms=None)

    probe, probe_async = both(_probe)
