"""Writes fieldmark/_options.py, the types of each job's options, from what the built module declares.

write_option_types.py MODULE_FILE OUTPUT
"""

import importlib.util
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Option = tuple[str, object, str, Sequence[str]]

HEAD = '''"""The options of each job. The build writes this file from the C++ structs."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from fieldmark.encoder import ImageEncoder

Text = str | PathLike[str] | float | Sequence[str | float]
'''

# Beside text, these take objects.
OBJECTS = {
    "encoder": "Text | ImageEncoder",
    "features": "Text | ArrayLike",
    "scheduler": "object",
}


def type_of(option: Option) -> str:
    name, default, _, choices = option
    if choices:
        return f"Literal{list(choices)!r}"
    if isinstance(default, list):
        return "Text | Iterable[object]"
    return OBJECTS.get(name, "Text") if isinstance(default, str) else type(default).__name__


def source(jobs: Mapping[str, Sequence[Option]]) -> str:
    lines = [HEAD]
    for job, options in jobs.items():
        lines.append(f"\nclass {job.title()}Options(TypedDict, total=False):")
        for option in options:
            # These are arguments of `explain` itself.
            if job != "explain" or option[0] not in ("model", "labels", "references"):
                lines += [f"    {option[0]}: {type_of(option)}", f"    {option[2]!r}"]
        lines.append("")
    return "\n".join(lines)


def main() -> None:
    module_file, output = sys.argv[1:]
    loader = Path(__file__).parents[1] / "python/fieldmark/_libraries.py"
    runpy.run_path(str(loader))["load_libraries"](module_file)
    spec = importlib.util.spec_from_file_location("_core", module_file)
    if spec is None or spec.loader is None:
        sys.exit(f"{module_file} is no Python module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    Path(output).write_text(source(module.options), encoding="utf-8")


if __name__ == "__main__":
    main()
