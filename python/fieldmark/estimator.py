"""Field marks as a scikit-learn classifier. It needs the extra `sklearn`."""

from __future__ import annotations

import inspect
import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from fieldmark import _core
from fieldmark._data import Data, Held, images_alone, is_frame, is_path, label_texts
from fieldmark._signatures import with_options
from fieldmark._tables import records_frame
from fieldmark.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from fieldmark import _options

# A list as a default would be shared between estimators, so those are None, which also means the default.
_DEFAULTS = {name: None if isinstance(value, list) else value for name, value, _, _ in _core.options["fit"]}


class FieldMarkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies images by a few plain phrases a class.

    X is a list of paths or images, an array of images, a data frame with a column of either, or the vectors
    that `embed` gave with the same encoder. `fit` holds no row out.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        classifier_: The text of a classifier.json, which `fieldmark predict` takes.
    """

    @with_options("fit")
    def __init__(self, **options: Unpack[_options.FitOptions]) -> None:
        inspect.signature(self.__init__).bind(**options)  # type: ignore[misc]
        for name, value in {**_DEFAULTS, **options}.items():
            setattr(self, name, value)

    def fit(self, X: Data, y: ArrayLike) -> Self:  # noqa: N803
        """Finds each class's marks."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        classes, places = np.unique(labels, return_inverse=True)
        options = self.get_params(deep=False)
        # The C++ would join labels that differ only by case, and scikit-learn keeps them apart.
        names = label_texts(classes)
        held = self._held(X, [f"{place:04}: {names[place]}" for place in places], options)
        classifier = json.loads(_core.fit(held, held.vectors, options))
        self._columns = [int(entry["name"].partition(":")[0]) for entry in classifier["classes"]]
        for entry, column in zip(classifier["classes"], self._columns, strict=True):
            entry["name"] = names[column]
        if left_out := [name for column, name in enumerate(names) if column not in self._columns]:
            warnings.warn(
                f"These classes have too few images, and are never predicted: {left_out}", stacklevel=2
            )
        self.classes_ = classes
        self.classifier_ = json.dumps(classifier, indent=2)
        if held.vectors is not None:
            self.n_features_in_ = held.vectors.shape[1]
        return self

    @property
    def marks_(self) -> pd.DataFrame:
        """A row per field mark, each class's heaviest first."""
        check_is_fitted(self)
        entries = zip(json.loads(self.classifier_)["classes"], self._columns, strict=True)
        marks = ({"label": self.classes_[at], **mark} for entry, at in entries for mark in entry["marks"])
        return records_frame(marks, "label text slot kind weight")

    def predict_proba(self, X: Data) -> NDArray[np.float64]:  # noqa: N803
        """A row per image and a column per entry of `classes_`. An unreadable image is an error."""
        check_is_fitted(self)
        options = self.get_params(deep=False)
        held = self._held(X, None, options)
        keywords = {name: options[name] for name in ("device", "scheduler", "threads", "quiet")}
        # A folder may have been named from another working folder, and the classifier knows where it was.
        if not is_path(options["encoder"]) or Path(options["encoder"]).is_dir():
            keywords["encoder"] = options["encoder"]
        found = _core.probabilities(
            self.classifier_, held if held.vectors is None else held.vectors, keywords
        )
        probabilities = np.zeros((held.rows, len(self.classes_)))
        probabilities[:, self._columns] = found
        return probabilities / probabilities.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def predict(self, X: Data) -> NDArray[Any]:  # noqa: N803
        """The likeliest class of each image."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    @staticmethod
    def _held(images: Any, labels: list[str] | None, options: dict[str, Any]) -> Held:
        if is_path(images):
            raise UsageError(
                "X must have an entry for each image; fieldmark.describe takes a folder or a CSV file"
            )
        column = options.pop("path_column")
        if is_frame(images) and all(kind.kind in "iuf" for kind in images.dtypes):
            images = images.to_numpy()
        elif is_frame(images) and column:
            needed = [column, options["individual"]] if labels and options["individual"] else [column]
            images = images[needed].rename(columns={column: "image"})
        return images_alone(images, labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.three_d_array = tags.input_tags.string = True
        return tags
