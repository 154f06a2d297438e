"""Turns what users hold in memory into a table and pictures. The C++ reads those as it reads a CSV file."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from fieldmark.errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray

    from fieldmark._pictures import Pictures

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "FilePath | pd.DataFrame | ArrayLike | Iterable[object]"
Labels: TypeAlias = "Iterable[object]"

_IMAGE_NAMES = ("image", "img", "photo", "picture")


@dataclass(frozen=True)
class Held:
    name: str  # For messages.
    columns: dict[str, list[str]]
    rows: int
    pictures: list[Pictures] = field(default_factory=list)
    vectors: NDArray[np.float32] | None = None


def is_path(data: object) -> TypeGuard[FilePath]:
    return isinstance(data, str | os.PathLike)


def is_frame(data: object) -> TypeGuard[pd.DataFrame]:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def source_of(data: Data, labels: Labels | None, options: dict[str, Any]) -> FilePath | Held:
    """DATA for a job. An array of vectors also goes into `options`, as the features."""
    if is_path(data):
        if labels is not None:
            raise UsageError("labels are for data in memory; a folder or a CSV file has its own")
        return data
    held = held_of(data, labels, options)
    if held.vectors is not None:
        if options.get("features") is not None:
            raise UsageError("the data is an array of vectors, so `features` cannot be given too")
        options["features"] = held.vectors
    return held


def held_of(data: Data, labels: Labels | None, options: dict[str, Any]) -> Held:
    """Takes `path_column` out of `options` where it names a column of images."""
    if labels is not None:
        labels = _aligned(labels, data)
    if is_frame(data):
        return _from_frame(data, labels, options)
    if getattr(data, "ndim", 0) >= 2:
        return _from_array(data, labels)
    entries = _entries(data)
    if entries and all(is_path(entry) or _is_missing(entry) for entry in entries):
        return Held("the list of paths", _table({"path": entries}, labels, len(entries)), len(entries))
    return Held("the list of images", _table({}, labels, len(entries)), len(entries), _pictures(entries))


def images_alone(images: Data, labels: list[str] | None = None) -> Held:
    """Whatever a frame says of labels and splits is ignored."""
    if is_frame(images):
        images = images.drop(columns=[name for name in images if str(name).lower() in ("label", "split")])
        labels = labels or [""] * len(images)
    return held_of(images, labels, {})


def vectors_of(vectors: ArrayLike) -> NDArray[np.float32]:
    """The array itself, if it is float32 in C order."""
    import numpy as np

    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(vectors, dtype=np.float32)
    if array.ndim != 2:
        raise UsageError(f"vectors must have a row each, but the array has the shape {array.shape}")
    return array


def _aligned(labels: Any, data: Any) -> Labels:
    """Refuses labels whose order is not plainly that of the rows."""
    if is_path(labels) or isinstance(labels, Mapping | Set):
        raise UsageError("labels must list a label for each row, in order; `label_column` names a column")
    if is_frame(labels) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    ours, theirs = (each.index if hasattr(each, "iloc") else None for each in (labels, data))
    if ours is not None and theirs is not None and not ours.equals(theirs) and set(ours) == set(theirs):
        raise UsageError(
            "the labels have the data's index in another order; give labels.loc[data.index], or "
            "labels.to_numpy() to pair them as they stand"
        )
    return labels.to_numpy() if is_frame(labels) else labels


def _entries(data: Any) -> list[Any]:
    is_listed = isinstance(data, Iterable) or (hasattr(data, "__len__") and hasattr(data, "__getitem__"))
    if not is_listed or is_path(data) or isinstance(data, bytes | Mapping | Set):
        raise TypeError(f"data must be a frame, an array, or a list of paths or images, not {data!r:.60}")
    if isinstance(data, Iterator):
        # A reader of video hands out one buffer again and again.
        return [copy.deepcopy(entry) if hasattr(entry, "ndim") else entry for entry in data]
    return list(data) if isinstance(data, Iterable) else [data[row] for row in range(len(data))]


def _from_array(data: Any, labels: Labels | None) -> Held:
    import numpy as np

    from fieldmark._pictures import stacks_of

    array = np.asarray(data)
    if array.dtype.kind in "OU" and array.shape[1:] == (1,):
        return held_of(array[:, 0], labels, {})
    if array.ndim == 3 and array.shape[2] in (3, 4):
        raise UsageError(f"an array of shape {array.shape} is one colour image; put it into a list")
    table = _table({}, labels, len(array))
    if array.ndim == 2:
        return Held("the array", table, len(array), vectors=vectors_of(array))
    return Held("the array", table, len(array), stacks_of(array))


def _from_frame(frame: pd.DataFrame, labels: Labels | None, options: dict[str, Any]) -> Held:
    columns = {str(name): column for name, column in frame.items()}
    if len(columns) < frame.shape[1]:
        raise UsageError("two columns of the frame have the same name")
    images = [name for name, column in columns.items() if is_image(_first_present(column))]
    chosen = _image_column(list(columns), images, options)
    pictures = [] if chosen is None else _pictures(list(columns[chosen]))
    # Other objects would have no text that a later job could use.
    cells = {name: _plain(column) for name, column in columns.items() if name not in images}
    return Held("the data frame", _table(cells, labels, len(frame)), len(frame), pictures)


def _first_present(cells: Iterable[object]) -> object:
    return next((cell for cell in cells if not _is_missing(cell)), None)


def _image_column(names: list[str], images: list[str], options: dict[str, Any]) -> str | None:
    """None where the rows have paths. Masks, boxes and ids look like images too, so the names decide."""
    if chosen := options.get("path_column"):
        return str(options.pop("path_column")) if chosen in images else None
    named = [name for name in images if name.lower() in _IMAGE_NAMES]
    others = (name.lower() for name in names if name not in images)
    if not named and any("path" in name or "file" in name or name in _IMAGE_NAMES for name in others):
        return None
    if len(found := named or images) > 1:
        raise UsageError(f"the columns {found} all hold images; name one with `path_column`")
    return next(iter(found), None)


def is_image(cell: object) -> bool:
    return (
        isinstance(cell, bytes)
        or (isinstance(cell, dict) and "bytes" in cell)
        or hasattr(cell, "getbands")
        or getattr(cell, "ndim", 0) >= 2
    )


def _is_missing(cell: object) -> bool:
    if isinstance(cell, str | int):
        return False
    pandas = sys.modules.get("pandas")
    is_na = pandas is not None and (cell is pandas.NA or cell is pandas.NaT)
    return cell is None or is_na or (isinstance(cell, Real) and cell != cell)


def _pictures(images: Sequence[object]) -> list[Pictures]:
    from fieldmark._pictures import pictures_of

    # An empty file is skipped and listed, as a row with no path is.
    return [b"" if _is_missing(image) else pictures_of(image) for image in images]


def label_texts(labels: Labels) -> list[str]:
    """A missing label is empty."""
    plain = _plain(labels)
    if any(isinstance(label, list) for label in plain):
        raise UsageError("labels must be one-dimensional, with a label for each row")
    return [_text(label) for label in plain]


def _plain(cells: Any) -> list[Any]:
    """Arrays, columns and tensors as Python's own values."""
    plain = cells.tolist() if hasattr(cells, "tolist") else list(cells)
    # pandas makes floats of whole numbers once one is missing, but the class 1 is not called 1.0.
    present = (cell for cell in plain if not _is_missing(cell))
    if all(isinstance(cell, Real) and not isinstance(cell, Integral) and cell % 1 == 0 for cell in present):
        return [None if _is_missing(cell) else int(cell) for cell in plain]
    return plain


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    return (
        ""
        if _is_missing(cell)
        else os.fsdecode(cell)
        if is_path(cell) or isinstance(cell, bytes)
        else str(cell)
    )


def _table(columns: dict[str, Any], labels: Labels | None, rows: int) -> dict[str, list[str]]:
    if rows == 0:
        raise UsageError("the data has no rows")
    texts = {name: [_text(cell) for cell in cells] for name, cells in columns.items()}
    if labels is not None:
        if "label" in texts:
            raise UsageError('labels are given, but the frame has a column "label" too')
        texts["label"] = label_texts(labels)
        if len(texts["label"]) != rows:
            raise UsageError(f"there are {len(texts['label'])} labels for {rows} rows")
    return texts
