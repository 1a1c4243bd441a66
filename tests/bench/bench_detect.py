"""Time `detect` on a large image against `find`, and on a tar of it against `tar -t`.

usage: bench_detect.py [ENTRIES]      the limit holds at the default of a million
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOL = [sys.executable, str(Path(__file__).resolve().parents[2] / "doubleagent.py"), "detect", "--json"]
MOST_RATIO = 1.5
FILES_PER_FOLDER = 9
TOPS = ("usr/lib", "usr/share", "var/lib/data", "home/alice/src", "home/bob/app/node_modules", "opt/sdk")
NAMES = (
    "index.js",
    "README.md",
    "module.py",
    "libexample.so.1",
    "page.html",
    "data.json",
    "icon.png",
    "a.h",
    "LICENSE",
)
FOLDERS_PER_REPOSITORY = 500
TRANSCRIPTS = 200


def build(image, entries):
    for number in range(entries // (FILES_PER_FOLDER + 1)):
        folder = image / TOPS[number % len(TOPS)] / f"group{number // 3000}/set{number // 150}/package-{number}"
        folder.mkdir(parents=True)
        for name in NAMES:
            os.close(os.open(f"{folder}/{number}-{name}", os.O_CREAT | os.O_WRONLY))
        if number % FOLDERS_PER_REPOSITORY == 3:
            (folder / ".git").mkdir()
            (folder / "AGENTS.md").touch()
    for number in range(TRANSCRIPTS):
        folder = image / f"home/alice/.claude/projects/-srv-app{number // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.jsonl").write_bytes(b'{"type":"user","cwd":"/srv/app"}\n')


def seconds(command, runs):
    """The median, after a run that warms the cache."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main():
    entries = int(sys.argv[1]) if sys.argv[1:] else 10**6
    with tempfile.TemporaryDirectory() as folder:
        image, packed = Path(folder, "image"), str(Path(folder, "image.tar"))
        build(image, entries)
        (home,) = json.loads(subprocess.check_output([*TOOL, str(image)]))["homes"]
        assert home["agents"][0]["files"] == TRANSCRIPTS, home
        floor, ours = seconds(["find", str(image)], 5), seconds([*TOOL, str(image)], 5)
        print(f"{entries:,} entries: find {floor:.2f} s, detect {ours:.2f} s, ratio {ours / floor:.2f}")
        subprocess.run(["tar", "-cf", packed, "-C", str(image), "."], check=True)
        print(
            f"as a tar: tar -t {seconds(['tar', '-tf', packed], 1):.2f} s, detect {seconds([*TOOL, packed], 1):.2f} s"
        )
    return int(ours / floor > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
