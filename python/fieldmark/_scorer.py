"""Stands between the C++ and a user's prediction function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fieldmark._data import label_texts
from fieldmark.errors import Error

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Scorer:
    """A method of a scikit-learn estimator brings the names of its classes and its columns."""

    def __init__(self, function: Callable[[Any], object]) -> None:
        self.function = function
        estimator = getattr(function, "__self__", None)
        classes = getattr(estimator, "classes_", ())
        self.classes = label_texts(classes) if getattr(classes, "ndim", 0) == 1 else []
        self.columns = [str(name) for name in getattr(estimator, "feature_names_in_", ())]

    def __call__(self, batch: NDArray[np.float32], columns: list[str]) -> NDArray[np.float32]:
        if not self.columns:
            return _as_scores(self.function(batch), len(batch))
        import pandas as pd

        frame = pd.DataFrame(batch, columns=columns or self.columns, copy=False)
        return _as_scores(self.function(frame), len(batch))


def _as_scores(given: Any, inputs: int) -> NDArray[np.float32]:
    import numpy as np

    # The caller's torch.no_grad() does not reach the thread that calls the function.
    if hasattr(given, "detach"):
        given = given.detach().cpu().float() if given.is_floating_point() else given.cpu()
    scores = np.asarray(given)
    if scores.ndim < 2 and inputs == 1:  # It may have been squeezed.
        scores = scores.reshape(1, -1)
    if scores.ndim == 1 and scores.dtype.kind != "f":
        raise Error("the function gives classes, not scores; give predict_proba or the like in its place")
    if scores.ndim not in (1, 2) or scores.dtype.kind not in "biuf":
        what = f"{scores.dtype} of the shape {scores.shape}" if scores.ndim else f"{given!r:.60}"
        raise Error(f"the function must give a row of numbers for each of {inputs} inputs, but gave {what}")
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(scores[:, None] if scores.ndim == 1 else scores, dtype=np.float32)
