"""Does in Python what one command does, and writes the seconds of the call alone to a file.

It runs in the environment that has the package. Its arguments are that file, and the job as JSON.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    command, arguments, options = json.loads(sys.argv[2])
    fieldmark = import_module("fieldmark")
    is_method = command in ("predict", "export", "report")
    function = getattr(fieldmark, "load" if is_method else command)
    if "features" in options:  # As an array, which is how a program has its vectors.
        options["features"] = import_module("numpy").load(options["features"])
    if command in ("predict", "export"):  # They give frames.
        import_module("pandas")
    start = time.perf_counter()
    if is_method:
        function = getattr(function(arguments.pop(0)), command)
    function(*arguments, **options)
    Path(sys.argv[1]).write_text(str(time.perf_counter() - start))
