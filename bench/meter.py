"""Runs a command, and prints its seconds and its peak resident bytes as JSON.

Linux starts a child's peak at its parent's, so only a parent as small as this one can measure it.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
    sys.exit(status if status >= 0 else 128 - status)  # A signal, as a shell reports it.
