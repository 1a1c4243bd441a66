"""The speed of the zstd decoder on a made-up transcript, in decoded megabytes a second.

Usage: bench_zstd.py [MEGABYTES]. It needs the zstd program.
"""

import hashlib
import io
import json
import random
import subprocess
import sys
import time
import uuid
from pathlib import Path

sys.dont_write_bytecode = True
ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from doubleagent.core.formats import zstd  # noqa: E402

LEAST_SPEED = 5


def transcript(size):
    """Tool results that quote this project's own source, with its lines in a random order."""
    rng = random.Random(1)
    lines = [line for path in sorted(ROOT.glob("*/*.py")) for line in path.read_text(encoding="utf-8").splitlines()]
    out = io.BytesIO()
    while out.tell() < size:
        text = "\n".join(rng.choices(lines, k=rng.randrange(1, 40)))
        record = {"type": "tool_result", "id": str(uuid.UUID(int=rng.getrandbits(128))), "output": text}
        out.write(json.dumps(record).encode() + b"\n")
    return out.getvalue()


def speed(packed, data):
    start, digest = time.perf_counter(), hashlib.sha256()
    for chunk in zstd.chunks(io.BytesIO(packed), len(data)):
        digest.update(chunk)
    seconds = time.perf_counter() - start
    if digest.digest() != hashlib.sha256(data).digest():
        sys.exit("the output is wrong")
    return len(data) / seconds / 1e6


def main(megabytes=20):
    data, speeds = transcript(int(megabytes) * 10**6), []
    back_ends = {"pure Python": lambda: None}
    if zstd.native_library():
        back_ends["compression.zstd"] = zstd.native_library
    for options in ("-1", "-3", "-3 --no-check", "-9"):
        packed = subprocess.run(
            ["zstd", "-qc", *options.split()], input=data, stdout=subprocess.PIPE, check=True
        ).stdout
        for name, library in back_ends.items():
            zstd.native_library = library
            speeds.append(speed(packed, data))
            print(f"zstd {options:14} {name:17} {speeds[-1]:7.1f} MB/s")
    return 0 if min(speeds) >= LEAST_SPEED else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
