"""Says what tells image classes apart, and finds the subclasses that a label hides.

Each name is imported when it is first used, so that the command starts at once.
"""

from importlib import import_module

from fieldmark._libraries import load_libraries as _load_libraries

_load_libraries()

TYPE_CHECKING = False  # Importing `typing` would take a third of the command's start.
if TYPE_CHECKING:
    from fieldmark._core import version as __version__
    from fieldmark.embedding import Embedding, embed
    from fieldmark.encoder import Encoder, ImageEncoder
    from fieldmark.errors import Error, ReadError, UsageError
    from fieldmark.estimator import FieldMarkClassifier as FieldMarkClassifier
    from fieldmark.explanation import Explanation, explain
    from fieldmark.jobs import Training, bridge, compare, demo, describe, run, subclasses, train
    from fieldmark.runs import Run, load

# Without FieldMarkClassifier, which needs scikit-learn.
__all__ = [
    "Embedding",
    "Encoder",
    "Error",
    "Explanation",
    "ImageEncoder",
    "ReadError",
    "Run",
    "Training",
    "UsageError",
    "__version__",
    "bridge",
    "compare",
    "demo",
    "describe",
    "embed",
    "explain",
    "load",
    "run",
    "subclasses",
    "train",
]

_HOMES = {
    "embedding": ("Embedding", "embed"),
    "encoder": ("Encoder", "ImageEncoder"),
    "errors": ("Error", "ReadError", "UsageError"),
    "estimator": ("FieldMarkClassifier",),
    "explanation": ("Explanation", "explain"),
    "jobs": ("Training", "bridge", "compare", "demo", "describe", "run", "subclasses", "train"),
    "runs": ("Run", "load"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("fieldmark._core").version
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"fieldmark.{module}"), name)
        raise AttributeError(f"module 'fieldmark' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "FieldMarkClassifier"]
