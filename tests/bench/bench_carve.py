"""Carve random bytes: no row, at 150 MB/s or better.  usage: bench_carve.py [MEGABYTES]"""

import os
import sys
import tempfile

from measuring import TOOL, count_lines, measure


def main(megabytes="1000"):
    with tempfile.TemporaryDirectory() as work:
        with open(f"{work}/raw", "wb") as file:
            for _ in range(int(megabytes)):
                file.write(os.urandom(10**6))
        seconds, memory = measure(*TOOL, "timeline", "--carve", f"{work}/raw", "-o", f"{work}/out", codes=(1,))
        rows = count_lines(f"{work}/out/timeline.jsonl")
    speed = int(megabytes) / seconds
    print(f"{megabytes} MB of random bytes: {rows} rows, {speed:.0f} MB/s (limit 150), {memory:.0f} MiB")
    return int(rows > 0 or speed < 150)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
