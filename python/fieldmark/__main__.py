"""Runs the `fieldmark` command of this Python environment."""

import os
import sys
import sysconfig
from pathlib import Path


def main() -> None:
    """Replaces this process with the command, which then gets the signals and gives the exit status."""
    command = Path(sysconfig.get_path("scripts")) / "fieldmark"
    try:
        os.execv(command, [str(command), *sys.argv[1:]])
    except OSError as failure:
        sys.exit(f"cannot run {command}: {failure.strerror}. `make build` in the source folder installs it.")


if __name__ == "__main__":
    main()
