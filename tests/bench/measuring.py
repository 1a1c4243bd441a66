"""What the benchmarks share: importing the tool and the test helpers, and timing a command."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

sys.dont_write_bytecode = True
_TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(_TESTS), str(_TESTS / "parsers"), str(_TESTS.parent)]
TOOL = [sys.executable, "-B", str(_TESTS.parent / "doubleagent.py")]


def measure(*argv, codes=(0,), open_files=None):
    """Wall seconds, and the peak MiB of the largest process."""

    def limit():
        if open_files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))

    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in argv], stdout=subprocess.DEVNULL, preexec_fn=limit)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -1
    if process.returncode not in codes:
        sys.exit(f"{argv} ended with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def count_lines(path):
    with open(str(path), "rb") as file:
        return sum(1 for _ in file)
