"""Images as vectors."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from fieldmark import _core
from fieldmark._data import Data, FilePath, Labels, source_of
from fieldmark._signatures import with_options
from fieldmark._tables import frame_of
from fieldmark.errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from fieldmark import _options


class Embedding:
    """A unit vector for each image that could be read."""

    def __init__(
        self,
        vectors: NDArray[np.float32],
        rows: Mapping[str, list[str]],
        places: list[int],
        skipped: Mapping[str, list[str]],
    ) -> None:
        self.vectors = vectors
        self._rows, self._places, self._skipped = rows, places, skipped

    @cached_property
    def rows(self) -> pd.DataFrame:
        """What each vector is of, indexed by its place in the data. With `features`, it is valid data."""
        return frame_of(self._rows, index=self._places)

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """The images that have no vector, with reasons."""
        return frame_of(self._skipped)

    def __repr__(self) -> str:
        images, dimensions = self.vectors.shape
        return (
            f"<Embedding: {images} vectors of {dimensions} dimensions, {len(self._skipped['path'])} skipped>"
        )

    def _repr_html_(self) -> str:
        page = f"<p>{repr(self)[1:-1]}</p>{self.rows.to_html(max_rows=10)}"
        return page.encode(errors="replace").decode()  # A file's name may not be UTF-8.


@with_options("embed")
def embed(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.EmbedOptions],
) -> Embedding:
    """Gives a unit vector for each image. With an `output`, F.npy, it also writes that and F.rows.csv."""
    keywords: dict[str, Any] = dict(options)
    source = source_of(data, labels, keywords)
    if "features" in keywords and "features" not in options:
        raise UsageError("the data is an array of vectors; put a single grey image into a list")
    return Embedding(*_core.embed(source, output or "", keywords))
