"""The time and memory of `restore` on ten edits to each of many files, at three sizes.

Usage: bench_restore.py. It fails if the time for an edit grows by half, or the memory reaches 200 MiB.
"""

import resource
import sys
import tempfile
from pathlib import Path

from measuring import TOOL, count_lines, measure

from file_stories import Story

MOST_MIB = 200


def build(root, files):
    """Each file of 4 KB is written once, and then all are edited in turn. Only the edits hold a later version."""
    for turn in range(11):
        story = Story(f"s{turn}", second=turn * 2 * files)
        for number in range(files):
            path = f"src/{number % 50}/file{number}.py"
            if turn:
                story.edit(path, f"turn = {turn - 1}\n", f"turn = {turn}\n")
            else:
                story.write(path, "turn = 0\n" + "".join(f"value_{line} = {number}\n" for line in range(250)))
        story.save(root)


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    rates, peaks = [], []
    for files in (500, 1000, 2000):
        with tempfile.TemporaryDirectory() as work:
            build(Path(work, "image"), files)
            before = cpu_seconds()
            _, mib = measure(*TOOL, "restore", Path(work, "image"), "-o", Path(work, "out"))
            seconds = cpu_seconds() - before
            versions = count_lines(Path(work, "out/restored.jsonl"))
        print(f"{10 * files:,} edits to {files:,} files: {versions:,} versions, {seconds:.1f} s of CPU, {mib:.0f} MiB")
        if versions != 11 * files:
            return 1
        rates.append(seconds / files)
        peaks.append(mib)
    return int(rates[-1] > 1.5 * min(rates) or max(peaks) >= MOST_MIB)


if __name__ == "__main__":
    sys.exit(main())
