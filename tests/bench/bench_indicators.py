"""What 10,000 indicators add to the time of `report`, on made-up Claude Code transcripts.

usage: bench_indicators.py [MEGABYTES] [PAIRS]
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from heavy_user import CODE, Author
from measuring import TOOL, measure

COUNT, MOST_ADDED = 10000, 0.5
PLANTED = "/srv/app/lib/part7.py"


def indicators(rng):
    """Names are made of the transcripts' own words, so that they are not ruled out at a glance."""
    words = sorted(set(re.findall(r"\b[a-z]{4,12}\b", CODE)))
    shapes = (
        lambda a, b: f"{a}-{b}.com",
        lambda a, b: f"{a}.{b}.net",
        lambda a, b: f"https://github.com/{a}/{b}",
        lambda a, b: f"~/.{a}/{b}.sh",
        lambda a, b: f"{a}-{b}@1.{rng.randrange(20)}.0",
        lambda a, b: ".".join(str(rng.randrange(11, 223)) for _ in range(4)),
        lambda a, b: f"{rng.randrange(11, 223)}.{rng.randrange(256)}.{rng.randrange(256)}.0/24",
        lambda a, b: f"2001:db8::{rng.getrandbits(16):x}",
        lambda a, b: f"{rng.getrandbits(256):064x}",
        lambda a, b: f"{rng.getrandbits(128):032x}",
    )
    listed = {PLANTED}
    while len(listed) < COUNT:
        listed.add(rng.choice(shapes)(*rng.sample(words, 2)))
    return sorted(listed)


def cpu_seconds(*argv):
    before = sum(os.times()[2:4])
    measure(*TOOL, *argv)
    return sum(os.times()[2:4]) - before


def main(megabytes="100", pairs="3"):
    rng, added = random.Random(1), []
    with tempfile.TemporaryDirectory() as work:
        Author(rng).write_sessions(f"{work}/evidence", int(megabytes) * 10**6)
        Path(work, "list").write_text("\n".join(indicators(rng)))
        report = ("report", f"{work}/evidence", "-o", f"{work}/out", "--jobs", "2")
        for _ in range(int(pairs)):  # in pairs, because a shared machine's speed drifts
            without, searching = cpu_seconds(*report), cpu_seconds(*report, "--ioc", f"{work}/list")
            print(f"{without:.1f} s of CPU time without, {searching:.1f} s with {COUNT:,} indicators")
            added.append(searching / without - 1)
        hits = Path(work, "out/ioc_hits.jsonl").read_text("utf-8").splitlines()
        if PLANTED not in {json.loads(line)["indicator"] for line in hits}:
            return "the planted indicator was not found"
    print(f"they add {statistics.median(added):.0%} (limit {MOST_ADDED:.0%})")
    return int(statistics.median(added) > MOST_ADDED)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
