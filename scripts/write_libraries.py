"""Lists the shared libraries that the Python module needs, each with the system package that holds it."""

import argparse
import json
import platform
import re
import shutil
import subprocess
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def needed_files(module: Path) -> dict[str, Path]:
    """The libraries that the module itself names, and where this machine has them."""
    places = dict(re.findall(r"^\s*(\S+) => (/.*) \(0x", output_of("ldd", module), re.MULTILINE))
    names = re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", module))
    return {name: Path(places[name]).resolve() for name in names if name in places}


def debian_packages(files: list[Path]) -> dict[str, str]:
    """The owner of each file that has one, by the file's name: dpkg may know it under /lib or /usr/lib."""
    if not shutil.which("dpkg-query"):
        return {}
    patterns = [f"*{file.as_posix().removeprefix('/usr')}" for file in files]
    # It fails when some file has no owner, and still lists the others.
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False)
    owners = re.findall(r"^([a-z0-9.+-]+)(?::\w+)?: .*/(.+)$", found.stdout, re.MULTILINE)
    return {name: package for package, name in owners}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    files = needed_files(arguments.module)
    from_wheel = [name for name, file in files.items() if file.parts[-3:-1] == ("openvino", "libs")]
    packages = debian_packages(list(files.values()))
    record = {
        "built_on": platform.freedesktop_os_release()["PRETTY_NAME"],
        "openvino": from_wheel,
        "system": {name: packages.get(file.name) for name, file in files.items() if name not in from_wheel},
    }
    arguments.output.write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main()
