"""Time `collect` against `tar -czf` plus `sha256sum`, and `--inventory` against `find` with `stat`.

usage: bench_collect.py [SCALE]      1 (the default) is 50,000 small files and 1 GB; the limits hold at that size
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOL = [sys.executable, str(Path(__file__).resolve().parents[2] / "doubleagent.py"), "collect", "-q"]
SMALL_FILES, TOTAL_BYTES, LARGE_FILES = 50000, 10**9, 8
MOST_COLLECT_RATIO, MOST_MIB, MOST_INVENTORY_RATIO = 1.5, 150, 2
# A hundred files go into each in turn. Project discovery opens every Codex rollout: 2 files in 100 here.
FOLDERS = (
    *(".claude/projects/-srv-app{0}", ".claude/file-history/{0}", ".gemini/tmp/{0}/tool-outputs") * 16,
    ".claude/todos",
    ".codex/sessions/2026/10/{0}",
)


def transcript_text(size):
    """Lines that compress about as a real transcript does."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(3000)]
    lines, total = [], 0
    while total < size:
        text = " ".join(chance.choices(words, k=chance.randint(5, 80)))
        lines.append(json.dumps({"type": "assistant", "uuid": f"{chance.getrandbits(128):032x}", "text": text}) + "\n")
        total += len(lines[-1])
    return "".join(lines).encode("ascii")


def build(home, scale):
    text, chance, written = transcript_text(4 << 20), random.Random(2), 0
    count = int(SMALL_FILES * scale)
    for number in range(count):
        folder = home / FOLDERS[number // 100 % len(FOLDERS)].format(number // 100)
        folder.mkdir(parents=True, exist_ok=True)
        start = text.index(b"\n", chance.randrange(len(text) - 20000)) + 1
        piece = text[start : text.index(b"\n", start + chance.randint(200, 6000)) + 1]
        written += (folder / f"{chance.getrandbits(128):032x}.jsonl").write_bytes(piece)
    each = int(TOTAL_BYTES * scale - written) // LARGE_FILES
    for number in range(LARGE_FILES):
        with open(str(home / FOLDERS[0].format(0) / f"large{number}.jsonl"), "wb") as file:
            file.writelines(text[: each - done] for done in range(0, each, len(text)))
    return count + LARGE_FILES


def measure(command, cwd):
    """Seconds and peak MiB of one command."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=str(cwd), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def best_of_five(command, cwd):
    return min(measure(command, cwd)[0] for _ in range(5))


def main(scale):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        files = build(work / "image/home/alice", scale)
        baseline = "tar -czf plain.tar.gz image && find image -type f -exec sha256sum {} + && rm plain.tar.gz"
        tar, _ = measure(["sh", "-c", baseline], work)
        collect, mib = measure([*TOOL, "-r", "image", "-o", "out"], work)
        (summary,) = work.glob("out/*.collection.json")
        collected = json.loads(summary.read_text(encoding="utf-8"))["counts"]["collected"]
        find = best_of_five(["find", "image", "-type", "f", "-exec", "stat", "-c", "%s %Y", "{}", "+"], work)
        inventory = best_of_five([*TOOL, "-r", "image", "--inventory"], work)
    print(f"collected {collected:,} of {files:,} files, {TOTAL_BYTES * scale / 1e6:,.0f} MB")
    print(f"collect {collect:.2f} s, tar and sha256sum {tar:.2f} s: {collect / tar:.2f} (limit {MOST_COLLECT_RATIO})")
    print(f"collect peak memory {mib:.0f} MiB (limit {MOST_MIB})")
    print(f"inventory {inventory:.2f} s, find {find:.2f} s: {inventory / find:.2f} (limit {MOST_INVENTORY_RATIO})")
    within = collect <= MOST_COLLECT_RATIO * tar and mib <= MOST_MIB and inventory <= MOST_INVENTORY_RATIO * find
    return 0 if within and collected == files else 1


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if len(sys.argv) > 1 else 1))
