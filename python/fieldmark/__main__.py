"""The `fieldmark` command: the C++ front end, in this process so that it can reach a Dask cluster."""

import os
import signal
import sys

from fieldmark import _core


def main() -> None:
    """Runs the command that `sys.argv` names, and exits with its status."""
    # Python would act on Ctrl-C only once C++ returns. A shell that has us ignore it is obeyed.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.main([os.fsencode(argument) for argument in sys.argv[1:]]))


if __name__ == "__main__":
    main()
