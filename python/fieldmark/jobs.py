"""The jobs that fill a run folder, and training.

`data` is a path as on the command line, a data frame, an array of images or of vectors, or a list of paths
or images. `labels` gives a label for each row of data that has none of its own. Without an `output`, a run
lies in a temporary folder for as long as its `Run` lives.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from fieldmark import _core
from fieldmark._data import Data, FilePath, Labels, source_of
from fieldmark._signatures import with_options
from fieldmark.errors import UsageError
from fieldmark.runs import Run

if TYPE_CHECKING:
    from fieldmark import _options


@with_options("run")
def run(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.RunOptions],
) -> Run:
    """Finds field marks and subclasses, and writes a report."""
    return _on_data(_core.run, data, output, labels, dict(options))


@with_options("describe")
def describe(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.DescribeOptions],
) -> Run:
    """Finds the field marks of each class."""
    return _on_data(_core.describe, data, output, labels, dict(options))


@with_options("subclasses")
def subclasses(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.SubclassesOptions],
) -> Run:
    """Finds the labels that hide subclasses."""
    return _on_data(_core.subclasses, data, output, labels, dict(options))


@with_options("compare")
def compare(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.CompareOptions],
) -> Run:
    """Sets the marks beside the baselines of the LLM-Mutate paper."""
    return _on_data(_core.compare, data, output, labels, dict(options))


@with_options("bridge")
def bridge(
    data: Data,
    output: FilePath | None = None,
    *,
    labels: Labels | None = None,
    **options: Unpack[_options.BridgeOptions],
) -> Run:
    """Merges pairs of classes, and scores how well they are found again."""
    return _on_data(_core.bridge, data, output, labels, dict(options))


@with_options("demo")
def demo(output: FilePath | None = None, **options: Unpack[_options.DemoOptions]) -> Run:
    """Draws a small image set with known answers into the run's folder `creatures`, and runs on it."""
    return _into(output, lambda folder: _core.demo(None, folder, options), options)


@dataclass(frozen=True)
class Training:
    """A classifier that `train` wrote."""

    model: Path
    classes: list[str]
    """In the order of the model's outputs."""
    accuracy: float | None
    """On held-out rows; None where there were too few to hold any out."""


@with_options("train")
def train(
    data: Data, output: FilePath, *, labels: Labels | None = None, **options: Unpack[_options.TrainOptions]
) -> Training:
    """Trains a small classifier, and writes it to the ONNX file `output`."""
    keywords: dict[str, Any] = dict(options)
    classes, right, held_out = _core.train(source_of(data, labels, keywords), output, keywords)
    return Training(Path(output), classes, right / held_out if held_out else None)


def _on_data(
    job: Callable[[Any, FilePath, Mapping[str, object]], None],
    data: Data,
    output: FilePath | None,
    labels: Labels | None,
    options: dict[str, Any],
) -> Run:
    source = source_of(data, labels, options)
    return _into(output, lambda folder: job(source, folder, options), options)


def _into(output: FilePath | None, job: Callable[[FilePath], None], options: Mapping[str, Any]) -> Run:
    if output is None:
        with ExitStack() as undo:
            result = _into(undo.enter_context(TemporaryDirectory(prefix="fieldmark-")), job, options)
            result.is_temporary = True
            weakref.finalize(result, undo.pop_all().close)
        return result
    if not isinstance(output, str | os.PathLike):
        raise TypeError("output must be a path; give labels as labels=...")
    if output == "":
        raise UsageError("the name of the output is empty")
    job(output)
    return Run(output, encoder=options.get("encoder"))
