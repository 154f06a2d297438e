"""Calls a user's encoder on behalf of the C++ threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from numbers import Integral
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from fieldmark.errors import Error, UsageError

Answer = TypeVar("Answer")
Floats = NDArray[np.float32]

LARGEST_SIZE = 2048
LARGEST_GRID = 15  # The cache counts an image's regions in one byte.

# One thread for each object that is in use, however many jobs use it. Its queue starts the next batch as
# soon as one ends, and a framework sets up its thread pool and GPU handles once.
_threads: WeakValueDictionary[int, ThreadPoolExecutor] = WeakValueDictionary()
_threads_lock = Lock()


def name_of(encoder: object) -> str:
    name = getattr(encoder, "name", None)
    return name if isinstance(name, str) and name else type(encoder).__name__


class Attendant:
    """Its methods are called from any thread. `is_stopped` tells whether that thread's job was stopped."""

    def __init__(self, encoder: Any, is_stopped: Callable[[], bool]) -> None:
        if isinstance(encoder, type):
            raise TypeError(f"`encoder` is the class {encoder.__name__}; give an object of it")
        if not callable(getattr(encoder, "encode_images", None)):
            raise TypeError(
                f"`encoder` is a {type(encoder).__name__}, but must be a name, a folder or an object with "
                "encode_images. A transformers or open_clip model goes into fieldmark.torch.TorchEncoder"
            )
        self.encoder = encoder
        self._is_stopped = is_stopped
        with _threads_lock:
            self._thread = _threads.setdefault(id(encoder), ThreadPoolExecutor(1, "fieldmark-encoder"))

    def reads_texts(self) -> bool:
        return callable(getattr(self.encoder, "encode_texts", None))

    def identity(self) -> str:
        identity = self._setting("identity", None)
        if not isinstance(identity, str | None):
            raise self._wrong("identity", identity, "a string")
        return identity or ""

    def batch_size(self) -> int:
        return self._whole("batch_size", self._setting("batch_size", 32), 1, 65536)

    def framing(self) -> tuple[int, int, bool, bool]:
        """The side; the short side before the crop, or 0; whether bilinear; whether the crop rounds down."""
        size = self._whole("size", self._setting("size", 224), 1, LARGEST_SIZE)
        crop = self._setting("crop", False) or False
        return (
            size,
            size * crop if isinstance(crop, bool) else self._whole("crop", crop, size, 4 * size),
            self._is_other("resample", "bicubic", "bilinear"),
            self._is_other("crop_rounding", "even", "down"),
        )

    def images(self, images: NDArray[np.uint8]) -> tuple[Floats, Floats | None]:
        return self._in_turn(lambda: self._encode_images(images))

    def texts(self, texts: list[str]) -> Floats:
        count = len(texts)
        return self._in_turn(lambda: self._vectors("encode_texts", self.encoder.encode_texts(texts), count))

    def cuts(self, text: str) -> bool:
        return hasattr(self.encoder, "cuts") and self._in_turn(lambda: bool(self.encoder.cuts(text)))

    def _in_turn(self, call: Callable[[], Answer]) -> Answer:
        future = self._thread.submit(call)
        # After Ctrl-C, the batches that still wait are dropped.
        while not wait([future], timeout=0.05).done:
            if self._is_stopped() and future.cancel():
                break
        return future.result()

    def _setting(self, name: str, default: object) -> Any:
        """In turn too, since a property may load the model."""
        if name not in dir(self.encoder):
            return self._in_turn(lambda: getattr(self.encoder, name, default))
        # With a default, an AttributeError inside a property would pass for the setting's absence.
        return self._in_turn(lambda: getattr(self.encoder, name))

    def _whole(self, name: str, value: object, least: int, most: int) -> int:
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise self._wrong(name, value, f"a whole number from {least} to {most}")
        return int(value)

    def _is_other(self, name: str, default: str, other: str) -> bool:
        value = self._setting(name, default)
        if value not in (default, other):
            raise self._wrong(name, value, f"{default!r} or {other!r}")
        return bool(value == other)

    def _wrong(self, name: str, value: object, wanted: str) -> UsageError:
        return UsageError(f"{name_of(self.encoder)}.{name} is {value!r}, but must be {wanted}")

    def _encode_images(self, images: NDArray[np.uint8]) -> tuple[Floats, Floats | None]:
        count, method = len(images), "encode_images_and_regions"
        if not hasattr(self.encoder, method):
            return self._vectors("encode_images", self.encoder.encode_images(images), count), None
        answer = self.encoder.encode_images_and_regions(images)
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise self._misanswered(method, f"a {type(answer).__name__}", "a pair of vectors and regions")
        vectors = self._vectors(method, answer[0], count)
        if answer[1] is None:
            return vectors, None
        regions = self._floats(method, answer[1])
        grid = regions.shape[1] if regions.ndim > 1 else 0
        if regions.shape != (count, grid, grid, vectors.shape[1]) or not 2 <= grid <= LARGEST_GRID:
            wanted = f"({count}, G, G, {vectors.shape[1]}), with G from 2 to {LARGEST_GRID}"
            raise self._misanswered(method, f"regions of shape {regions.shape}", wanted)
        return vectors, regions

    def _vectors(self, method: str, answer: object, count: int) -> Floats:
        vectors = self._floats(method, answer)
        if vectors.ndim != 2 or len(vectors) != count or vectors.size == 0:
            raise self._misanswered(
                method, f"the shape {vectors.shape}", f"({count}, D): a row for each input"
            )
        return vectors

    def _floats(self, method: str, answer: Any) -> Floats:
        """A copy, since the encoder may write its next answer into the same memory."""
        if hasattr(answer, "detach"):
            answer = answer.detach().cpu().float().numpy()
        try:
            values = np.asarray(answer)
        except ValueError as failure:
            raise self._misanswered(method, "rows of different lengths", "an array") from failure
        if values.dtype.kind not in "biuf":
            raise self._misanswered(method, f"a {type(answer).__name__} of {values.dtype}", "real numbers")
        return np.array(values, dtype=np.float32, order="C")

    def _misanswered(self, method: str, given: str, wanted: str) -> Error:
        return Error(f"{name_of(self.encoder)}.{method} gave {given}, but must give {wanted}")
