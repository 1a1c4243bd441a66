"""Time each endpoint script against `doubleagent.py collect`, and its inventory against a console's time-out.

usage: bench_scripts.py [FILES [COLLECTOR...]]      10,000 files by default; the limits hold at that size
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "collectors"), str(TESTS.parent)]
import scripts  # noqa: E402
from bench_collect import transcript_text  # noqa: E402

import support  # noqa: E402

MOST_RATIO, MOST_INVENTORY_SECONDS, PROJECTS, PER_FOLDER = 10, 15, 40, 10
# Ten files go into each in turn. Project discovery opens every Codex rollout: 1 file in 10 here.
FOLDERS = (
    *(".claude/projects/-srv-app{0}", ".claude/file-history/{0}", ".gemini/tmp/{0}/tool-outputs") * 2,
    ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/{0}",
    ".local/share/opencode/storage/part/{0}",
    ".claude/todos",
    ".codex/sessions/2026/10/{0}",
)


def build(image, files):
    text, chance = transcript_text(1 << 20), random.Random(2)
    for number in range(PROJECTS):
        support.write(image / f"srv/app{number}/.git/HEAD", "ref: refs/heads/main\n")
    for number in range(files - PROJECTS):
        group = number // PER_FOLDER
        folder = image / "home/alice" / FOLDERS[group % len(FOLDERS)].format(group)
        start = text.index(b"\n", chance.randrange(len(text) - 20000)) + 1
        lines = text[start : text.index(b"\n", start + chance.randint(200, 6000)) + 1]
        first = b'{"cwd":"/srv/app%d"}\n' % (group // len(FOLDERS) % PROJECTS)
        support.write(folder / f"{chance.getrandbits(128):032x}.jsonl", first + lines)


def best_of_two(collector, *argv):
    line, environment = scripts.command(collector, "-q", *argv)
    times = []
    for _ in range(2):
        start = time.perf_counter()
        subprocess.run(line, env=environment, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def measure(collector, work):
    """Seconds to collect, seconds for an inventory, and the files collected."""
    seconds = best_of_two(collector, "-r", work / "image", "-o", work / collector)
    summary = json.loads(max((work / collector).glob("*.collection.json")).read_text(encoding="utf-8"))
    return seconds, best_of_two(collector, "-r", work / "image", "--inventory"), summary["counts"]["collected"]


def main(files="10000", *collectors):
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir, work = folder, Path(folder)
        build(work / "image", int(files))
        reference, inventory, expected = measure("python", work)
        print(f"python: {expected:,} files in {reference:.2f} s; inventory {inventory:.2f} s")
        for collector in collectors or scripts.COLLECTORS:
            seconds, inventory, collected = measure(collector, work)
            ratio = seconds / reference
            print(
                f"{collector}: {collected:,} files in {seconds:.2f} s, {ratio:.1f} times as long (limit {MOST_RATIO});"
                f" inventory {inventory:.2f} s (limit {MOST_INVENTORY_SECONDS})"
            )
            failed |= ratio > MOST_RATIO or inventory > MOST_INVENTORY_SECONDS or collected != expected
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
