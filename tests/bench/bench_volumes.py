"""Time `detect` on an ext4 and an NTFS volume of 500,000 files against `fls -r`, and see what it reads.

usage: bench_volumes.py FOLDER      the volumes are built there once, and kept

Needs mke2fs, mkntfs, wimlib-imagex and fls.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path

from measuring import TOOL, measure

FILES, MOST_RATIO, MOST_MIB = 500_000, 5, 300
UNWANTED = b"UNWANTED"
BUILD = """
mke2fs -q -t ext4 -N 600000 -d tree ext4.img 2G
truncate -s 2G ntfs.img; mkntfs -q -F -Q ntfs.img
wimlib-imagex capture tree t.wim --compress=none; wimlib-imagex apply t.wim ntfs.img
"""


def build(folder):
    """Ten files to a folder, of which one has contents."""
    for number in range(FILES):
        below = folder / f"tree/srv/data/a{number // 10000}/b{number // 500 % 20}/c{number // 10 % 50}"
        below.mkdir(parents=True, exist_ok=True)
        (below / f"file-{number}.txt").write_bytes(b"" if number % 10 else UNWANTED * 256)
    (folder / "tree/home/alice/.claude").mkdir(parents=True)
    (folder / "tree/home/alice/.claude/history.jsonl").write_bytes(b'{"display":"hello","timestamp":1767225600000}\n')
    subprocess.run(["sh", "-ec", BUILD], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def cpu_seconds_and_mib(*argv):
    before = sum(os.times()[2:4])
    mib = measure(*argv)[1]
    return sum(os.times()[2:4]) - before, mib


def watched_detect(image):
    """The homes that `detect` finds, and how many of its reads from the volume held unwanted contents."""
    from doubleagent.core.disk import file_runs

    import doubleagent

    read_some, reads = file_runs._read_some, {True: 0, False: 0}

    def watched(*arguments):
        data = read_some(*arguments)
        reads[UNWANTED in data] += 1
        return data

    file_runs._read_some = watched
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with contextlib.redirect_stdout(out):
        doubleagent.main(["detect", "--json", str(image)])
    file_runs._read_some = read_some
    assert reads[False], "the reads were not seen"
    return json.loads(out.detach().getvalue())["homes"], reads[True]


def main(folder):
    if not (folder / "ntfs.img").exists():
        build(folder)
    images, failed = [folder / "ext4.img", folder / "ntfs.img"], False
    for image in images:
        floor, _ = cpu_seconds_and_mib("fls", "-r", image)
        ours, mib = cpu_seconds_and_mib(*TOOL, "detect", image)
        print(f"{image.name}: fls -r {floor:.1f} s, detect {ours:.1f} s, ratio {ours / floor:.2f}, {mib:.0f} MiB")
        failed |= ours > MOST_RATIO * floor or mib > MOST_MIB
    for image in images:
        homes, unwanted = watched_detect(image)
        print(f"{image.name}: {unwanted} reads of unwanted contents")
        failed |= bool(unwanted) or [home["user"] for home in homes] != ["alice"]
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if sys.argv[1:] else __doc__)
