"""Makes data frames. pandas is imported only then, since that takes longer than a small job."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def frame_of(
    columns: Mapping[str, list[str]],
    types: Mapping[str, Any] | None = None,
    index: list[int] | None = None,
) -> pd.DataFrame:
    """Empty cells are missing values. Columns that `types` does not name are text, whatever they hold."""
    import pandas as pd

    def column_of(name: str) -> pd.Series[Any]:
        cells: list[Any] = [cell or None for cell in columns[name]]
        texts = pd.Series(cells, index=index, dtype=object)
        if types is None or name not in types:
            return texts
        return texts == "true" if types[name] is bool else pd.to_numeric(texts).astype(types[name])

    return pd.DataFrame({name: column_of(name) for name in columns}, index=index)


def records_frame(records: Iterable[Mapping[str, Any]], columns: str) -> pd.DataFrame:
    """Those keys of each record that `columns` lists, with spaces between."""
    import pandas as pd

    names = columns.split()
    return pd.DataFrame([[record.get(name) for name in names] for record in records], columns=names)
