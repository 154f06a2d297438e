"""What in each input leads a model to its class."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Unpack

from fieldmark import _core
from fieldmark._data import Data, FilePath, Held, Labels, held_of, is_frame, is_image, is_path, label_texts
from fieldmark._scorer import Scorer
from fieldmark._signatures import with_options
from fieldmark._tables import frame_of

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from fieldmark import _options


class Explanation:
    """An attribution for each input that could be read."""

    def __init__(self, found: Mapping[str, Any]) -> None:
        #: Each in the input's shape; or a value per channel of `layer`, or the histograms of `hog`.
        self.attributions: NDArray[np.float32] = found["attributions"]
        #: For a table, the name of each value.
        self.columns: list[str] = found["columns"]
        self.explainer: str = found["explainer"]
        self.reference_count: int = found["reference_count"]
        #: On the held-out inputs, or all where there are none. None without labels.
        self.accuracy: float | None = found["accuracy"]
        #: DeepSHAP's worst, relative. None for the other explainers.
        self.completeness_error: float | None = found["completeness_error"]
        self._rows, self._previews = found["rows"], found["previews"]
        self._accuracy_text: str = found["accuracy_text"]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """For each attribution: its `row` in the data, its label, and the classes predicted and explained."""
        return frame_of(self._rows, {"row": int})

    def _facts(self) -> list[str]:
        facts = [f"{self.explainer} attributions of the shape {self.attributions.shape}"]
        if self._accuracy_text:
            facts.append(self._accuracy_text)
        if self.completeness_error is not None:
            facts.append(f"Completeness error: {self.completeness_error:.1e} at worst")
        return facts

    def __repr__(self) -> str:
        return f"<Explanation: {'. '.join(self._facts())}>"

    def _repr_html_(self) -> str:
        from fieldmark._heat import bars_html, maps_html

        figure = (
            maps_html(self._previews, self._rows["explained"])
            if self._previews
            else bars_html(self.attributions, self.columns)
        )
        facts = "<br>".join(map(escape, self._facts()))
        table = self.rows.dropna(axis=1, how="all").to_html(max_rows=6)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{facts}</p>{figure}{table}</div>'


@with_options("explain")
def explain(
    data: Data,
    model: FilePath | Callable[[Any], object],
    output: FilePath | None = None,
    *,
    labels: Labels | FilePath | None = None,
    references: Data | None = None,
    **options: Unpack[_options.ExplainOptions],
) -> Explanation:
    """Says what in each input leads a model to its class.

    `model` is an ONNX file, or a function from a float32 batch to a row of scores for each input. A function
    is explained by `lime`, or by `loo`. An array of floats goes to the model as it is. With an `output`,
    F.npy, the attributions are written there and mapped from it, with F.rows.csv beside it.
    """
    import numpy as np

    keywords: dict[str, Any] = dict(options)
    scorer = _scorer_of(model, keywords)
    # A function was most likely written for the array as it is, be that pixels.
    keeps_pixels = scorer is not None and _is_array(data) and not keywords.get("preprocess")
    is_ready = _is_ready(data, keeps_pixels)
    if not is_ready:
        _choose_columns(data, scorer, keywords)
    if references is not None:
        references = _as_batch(references, np.shape(data)[1:] if is_ready else None)  # type: ignore[arg-type]
    compared = None if references is None else _source_of(references, None, keeps_pixels, dict(keywords))
    source = _source_of(data, labels, keeps_pixels, keywords)
    texts = None
    if is_path(labels):
        keywords["labels"] = labels
    elif labels is not None and not isinstance(source, Held):
        texts = label_texts(labels)  # type: ignore[arg-type]
    found = _core.explain(source, scorer, texts, compared, output or "", keywords)
    if output:
        found["attributions"] = np.load(output, mmap_mode="c")
    return Explanation(found)


def _scorer_of(model: object, keywords: dict[str, Any]) -> Scorer | None:
    """A file goes into `keywords` instead."""
    if is_path(model):
        keywords["model"] = model
        return None
    if not callable(model):
        raise TypeError(f"model must be an ONNX file or a function, such as predict_proba, not {model!r:.60}")
    return Scorer(model)


def _is_array(data: object) -> bool:
    return getattr(data, "ndim", 0) >= 2 and not is_frame(data)


def _is_ready(data: Any, keeps_pixels: bool) -> bool:
    """Whether the data is an array of the model's own inputs, and not one of images or paths."""
    import numpy as np

    if not _is_array(data):
        return False
    kind = np.asarray(data[:1]).dtype.kind
    return kind in "bif" or (kind == "u" and (data.ndim == 2 or keeps_pixels))


def _as_batch(references: Any, shape: tuple[int, ...] | None) -> Any:
    """One reference, such as a mean, need not have an axis for the batch. `shape` is that of ready inputs."""
    import numpy as np

    if shape is None and hasattr(references, "to_frame") and references.dtype.kind in "biuf":
        return references.to_frame().T  # A table's columns are matched by name.
    is_one = getattr(references, "ndim", 0) == 1 or getattr(references, "shape", ()) == shape
    return (
        np.asarray(references)[None] if is_one and np.asarray(references).dtype.kind in "biuf" else references
    )


def _choose_columns(data: object, scorer: Scorer | None, keywords: dict[str, Any]) -> None:
    """An estimator's own columns; or all the numbers of a frame that has no images."""
    if any(keywords.get(name) is not None for name in ("feature_columns", "features", "path_column")):
        return
    if scorer and scorer.columns:
        keywords["feature_columns"] = scorer.columns
    elif is_frame(data) and not any(map(_is_picture, data.head(1).to_numpy(object).flat)):
        keywords["feature_columns"] = "all"


def _is_picture(cell: object) -> bool:
    return is_image(cell) or (is_path(cell) and os.path.isfile(cell))  # noqa: PTH113 (Path raises on long text)


def _source_of(
    data: Any, labels: Any, keeps_pixels: bool, keywords: dict[str, Any]
) -> FilePath | Held | NDArray[np.float32]:
    import numpy as np

    if is_path(data):
        return data
    if not _is_ready(data, keeps_pixels):
        return held_of(data, labels, keywords)
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(data, dtype=np.float32)
