"""Time and memory of `timeline` and `report` on made-up Claude Code transcripts.

usage: bench_timeline.py [heavy | single | fleet | example] [MEGABYTES]

heavy: one user's sessions (200 MB), as ratios to a process that only calls json.loads on every line.
single: one transcript (1,000 MB). example: the report of tests/example, which is nearly all start-up.
fleet: 500 host archives (2 MB of transcripts each) on one core and on two, with 256 open files allowed.
"""

import os
import random
import statistics
import sys
import tarfile
import tempfile
from pathlib import Path

from heavy_user import FOLDER, Author
from measuring import TOOL, count_lines, measure

MEMORY_MIB = 200
RATIOS = {"timeline": 2.2, "report": 5.0}
TWO_CORES = 0.6  # of the time on one
FLOOR = (
    "import glob, json, sys\nfor name in glob.glob(sys.argv[1]):\n for line in open(name, 'rb'):\n  json.loads(line)"
)


def run(label, evidence, rows, *command, **options):
    out = f"{evidence}.out"
    seconds, memory = measure(*TOOL, *command, evidence, "-o", out, **options)
    if count_lines(f"{out}/timeline.jsonl") != rows:
        sys.exit(f"{label}: the timeline does not have {rows} rows")
    print(f"{label}: {rows:,} rows in {seconds:.1f} s, {memory:.0f} MiB (limit {MEMORY_MIB})")
    return seconds, memory <= MEMORY_MIB


def heavy(root, author, megabytes=200):
    author.write_sessions(root, megabytes * 10**6)
    for command, limit in RATIOS.items():
        ratios = []
        for _ in range(5):  # in pairs, because a shared machine's speed drifts
            floor = measure(sys.executable, "-c", FLOOR, f"{root}/{FOLDER}/*")[0]
            seconds, small_enough = run(command, root, author.rows, command, "--jobs", "2")
            ratios.append(seconds / floor)
            yield small_enough
        least, _, median, _, most = sorted(ratios)
        print(f"  {median:.2f} times the floor, the median of {least:.2f} to {most:.2f} (limit {limit})")
        yield median <= limit


def single(root, author, megabytes=1000):
    author.write_transcript(root, megabytes * 10**6)
    for command in RATIOS:
        yield run(f"one transcript, {command}", root, author.rows, command)[1]


def fleet(root, author, megabytes=2):
    os.mkdir(root)
    for host in range(500):
        with tempfile.TemporaryDirectory() as image:
            author.write_sessions(image, megabytes * 10**6)
            Path(image, "etc").mkdir()
            Path(image, "etc/hostname").write_text(f"ws{host}")
            with tarfile.open(f"{root}/ws{host}.tar.gz", "w:gz", compresslevel=1) as archive:
                archive.add(image, ".")
    for command in RATIOS:
        (one, fits_one), (two, fits_two) = (
            run(f"500 archives, {command} --jobs {jobs}", root, author.rows, command, "--jobs", jobs, open_files=256)
            for jobs in (1, 2)
        )
        print(f"  two cores take {two / one:.2f} of the time of one (limit {TWO_CORES})")
        yield fits_one and fits_two and two / one <= TWO_CORES


def example(root, _):
    evidence = Path(__file__).resolve().parent.parent / "example"
    runs = [measure(*TOOL, "report", evidence, "-o", root) for _ in range(9)]
    print(f"the example: {statistics.median(seconds for seconds, _ in runs):.2f} s, the median of 9")
    return (memory <= MEMORY_MIB for _, memory in runs)


def main(case="heavy", *megabytes):
    cases = {"heavy": heavy, "single": single, "fleet": fleet, "example": example}
    if case not in cases:
        return __doc__
    with tempfile.TemporaryDirectory() as work:
        held = list(cases[case](f"{work}/evidence", Author(random.Random(1)), *map(int, megabytes)))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
