"""A run folder, as tables."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from fieldmark import _core
from fieldmark._data import Data, FilePath, Held, images_alone, is_path
from fieldmark._signatures import with_options
from fieldmark._tables import frame_of, records_frame
from fieldmark.errors import Error, UsageError

if TYPE_CHECKING:
    import pandas as pd

    from fieldmark import _options

_IMAGE_TYPES = {
    **dict.fromkeys(("confidence", "subclass_confidence"), float),
    **dict.fromkeys(("subclass", "factor", "unsure_group", "data_row", "tree_node"), "Int64"),
}
_PREDICTION_TYPES = {"probability": float, "lead": float, "baseline": float, "unlike_every_class": bool}


class Run:
    """What the jobs found. A table of a part that the run lacks raises an Error that names the job for it."""

    def __init__(self, folder: FilePath, *, encoder: object = None) -> None:
        self.folder = Path(folder).absolute()
        self.is_temporary = False
        self._text = _core.read_result(folder)
        self._stamp = self._current_stamp()
        self._encoder = None if is_path(encoder) else encoder

    @cached_property
    def result(self) -> dict[str, Any]:
        """result.json."""
        return dict(json.loads(self._text))

    @cached_property
    def images(self) -> pd.DataFrame:
        """images.csv: a row per image. `data_row` is its place in the data."""
        return frame_of(_core.read_table(self._file("images.csv")), _IMAGE_TYPES)

    @property
    def skipped(self) -> pd.DataFrame:
        """The files and rows that could not be used, with reasons."""
        return records_frame(self.result["data"]["skipped"], "path reason")

    @property
    def marks(self) -> pd.DataFrame:
        """A row per field mark, each class's heaviest first."""
        columns = "label text slot kind weight support support_elsewhere separation stability"
        return records_frame(self._of_classes("describe", "marks"), columns)

    @property
    def accuracy(self) -> float:
        """The marks', on images that they had not seen."""
        return float(self._part("describe")["evaluation"]["accuracy"]["value"])

    @property
    def confusions(self) -> pd.DataFrame:
        """The cells of the marks' confusion matrix that are not zero."""
        return records_frame(self._part("describe")["evaluation"]["confusion"], "label predicted images")

    @property
    def context(self) -> pd.DataFrame:
        """Where the photo, and not its subject, gives a class away."""
        return records_frame(
            self._part("describe")["context"], "label slot text share share_elsewhere strength"
        )

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row per class, those with the best evidence of subclasses first."""
        ranked = sorted(self._part("subclasses")["classes"], key=lambda entry: entry["rank"])
        return records_frame(
            ({**entry, "label": entry["name"], "subclasses": len(entry["groups"])} for entry in ranked),
            "label verdict subclasses strength p_value images individuals smallest_visible",
        )

    @property
    def subclasses(self) -> pd.DataFrame:
        """A row per subclass that was found, with the phrases that set it apart from its siblings."""
        groups = self._of_classes("subclasses", "groups")
        return records_frame(
            ({**group, "marks": [mark["text"] for mark in group["marks"] or []]} for group in groups),
            "label subclass images marks factor peculiar",
        )

    @property
    def wrong_labels(self) -> pd.DataFrame:
        """Images that look like another class, the surest first."""
        suspects = self._part("subclasses")["wrong_labels"]["images"]
        return records_frame(suspects, "path label looks_like confidence hash")

    @property
    def comparison(self) -> pd.DataFrame:
        """A row per method of `compare`; `reason` says why one did not run."""
        rows = self._part("compare")["rows"]
        return records_frame(
            (
                {**row, **row.get("accuracy", {}), "accuracy": row.get("accuracy", {}).get("value")}
                for row in rows
            ),
            "method templates uses_class_names accuracy low high seconds reason",
        )

    @property
    def pairs(self) -> pd.DataFrame:
        """A row per merged pair and recipe of `bridge`."""
        return records_frame(self._part("bridge")["pairs"], "a b recipe ari rank model_accuracy")

    @with_options("predict")
    def predict(
        self, images: Data, output: FilePath | None = None, **options: Unpack[_options.PredictOptions]
    ) -> pd.DataFrame:
        """Classifies images with the marks, and says why. The index is each image's place among those given.

        `images` is a file or a folder, a list of those, or images in memory as for `run`. Of a frame with
        several columns of images, give the one that is meant.
        """
        keywords: dict[str, Any] = {"encoder": self._encoder, **options}
        columns, places = _core.predict(self._file(""), _unlabelled(images), output or "", keywords)
        return frame_of(columns, _PREDICTION_TYPES, places)

    @with_options("export")
    def export(
        self, output: FilePath | None = None, **options: Unpack[_options.ExportOptions]
    ) -> pd.DataFrame:
        """The data with its subclasses and your decisions as labels, also written to the CSV file `output`.

        Paths in the frame are absolute.
        """
        with TemporaryDirectory(prefix="fieldmark-") as scratch:
            file = Path(output or Path(scratch, "export.csv"))
            _core.export(self._file(""), file, options)
            columns = _core.read_table(file)
            start = file.parent.resolve()
            if "path" in columns:
                root = self.folder / self.result["data"]["root"]
                columns["path"] = [path and _absolute(path, start, root) for path in columns["path"]]
        return frame_of(columns)

    def report(self) -> Path:
        """Writes report.html again, with any new decisions, and gives its path."""
        return _core.rebuild_report(self._file(""))

    def save(self, folder: FilePath) -> Run:
        """Copies the run into a folder that does not exist yet, as a run in a temporary folder needs."""
        target = Path(folder).absolute()
        if target.exists():
            raise UsageError(f"{folder} exists already; choose a new folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".fieldmark-", dir=target.parent) as aside:
            Path(shutil.copytree(self._file(""), Path(aside, "run"), symlinks=True)).rename(target)
        return Run(target, encoder=self._encoder)

    def __getstate__(self) -> dict[str, Any]:
        if self.is_temporary:
            raise TypeError("a run in a temporary folder cannot be pickled; give an output, or use save")
        return vars(self)

    def __repr__(self) -> str:
        """What the command prints."""
        return _core.summary(self._text, self.folder).rstrip()

    def _repr_html_(self) -> str:
        from fieldmark._notebook import run_html

        thumbnails = json.loads(self._file("thumbnails.json").read_bytes())["thumbnails"]
        return run_html(repr(self), self.result, thumbnails)

    def _part(self, job: str) -> Any:
        if job not in self.result:
            raise Error(f"{self.folder} has no result of `{job}`; fieldmark.{job} adds one")
        return self.result[job]

    def _of_classes(self, job: str, key: str) -> Iterator[dict[str, Any]]:
        return (
            {"label": entry["name"], **each} for entry in self._part(job)["classes"] for each in entry[key]
        )

    def _current_stamp(self) -> tuple[int, int]:
        status = (self.folder / "result.json").stat()
        return status.st_size, status.st_mtime_ns

    def _file(self, name: str) -> Path:
        """Files are read when they are needed, and must still belong to `result`."""
        if self._current_stamp() != self._stamp:
            raise Error(f"another job has since written to {self.folder}; load it again")
        return self.folder / name


def load(folder: FilePath, *, encoder: object = None) -> Run:
    """Opens a run folder. `predict` needs `encoder` again where that was a Python object."""
    return Run(folder, encoder=encoder)


def _absolute(path: str, start: Path, root: Path) -> str:
    """A file that could not be read keeps the path that the data gave it."""
    is_found = (start / path).exists() or (start / path.partition("#")[0]).is_file()
    return os.path.normpath((start if is_found else root) / path)


def _unlabelled(images: Any) -> list[FilePath] | Held:
    if is_path(images) or hasattr(images, "getbands"):
        images = [images]
    if isinstance(images, list | tuple) and images and all(map(is_path, images)):
        return list(images)
    held = images_alone(images)
    if held.vectors is not None:
        raise UsageError("the images are a 2-D array; put a single grey image into a list")
    return held
