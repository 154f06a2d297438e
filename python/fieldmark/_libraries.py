"""Loads the shared libraries that `fieldmark._core` needs, or says what to install."""

import ctypes
import json
from importlib.util import find_spec
from pathlib import Path


def load_libraries(module_file: str | None = None) -> None:
    """Must run before the module, by default this package's `_core`, is imported.

    Each library is loaded alone, so it binds to its own symbols. Debian's SentencePiece holds an older
    protobuf than the module's, under the same names, and would crash if the two were loaded together.
    """
    module_file = module_file or _file_of("fieldmark._core")
    if module_file is None:
        raise ImportError("fieldmark is not built for this Python. Run `make build` in the source folder.")
    needs = json.loads(Path(module_file).with_name("_libraries.json").read_text(encoding="utf-8"))
    failures = {name: cause for name in needs["system"] if (cause := _failure_to_load(name))}
    if failures:
        raise ImportError(_advice(failures, needs["system"], needs["built_on"]))
    # Last, or it would bring in the system's libstdc++ ahead of a conda environment's newer one.
    _load_openvino(needs["openvino"])


def _file_of(module: str) -> str | None:
    """Locates a module without importing it. Importing OpenVINO's would send telemetry."""
    spec = find_spec(module)
    return spec.origin if spec else None


def _failure_to_load(library: str) -> str | None:
    try:
        ctypes.CDLL(library)
    except OSError as failure:
        return str(failure)
    return None


def _load_openvino(names: list[str]) -> None:
    package = _file_of("openvino")
    for name in names:
        cause = _failure_to_load(f"{Path(package).parent}/libs/{name}") if package else "it is not installed"
        if cause:
            raise ImportError(
                f"fieldmark cannot load OpenVINO: {cause}. Run:\n  pip install {_openvino_pin()}"
            )


def _openvino_pin() -> str:
    from importlib.metadata import requires  # Slow to import.

    return next(line for line in requires("fieldmark") or [] if line.startswith("openvino"))


def _advice(failures: dict[str, str], packages: dict[str, str | None], built_on: str) -> str:
    causes = "".join(f"  {cause}\n" for cause in dict.fromkeys(failures.values()))
    missing = " ".join(sorted({package for name in failures if (package := packages[name])}))
    remedy = (
        f"This copy was built for {built_on}. There, run:\n  sudo apt-get install {missing}\n"
        "On another system, install fieldmark from source."
        if missing
        else "Use this copy in the environment that built it, or install fieldmark from source in this one."
    )
    return f"fieldmark needs system libraries that cannot be loaded:\n{causes}{remedy}"
