"""Time and memory of `timeline` and `report` on made-up Claude Code transcripts.

usage: bench_timeline.py [heavy | single | fleet] [MEGABYTES]

heavy: one user's sessions (200 MB), as ratios to a process that only calls json.loads on every line.
single: one transcript (1,000 MB). fleet: 500 host archives (2 MB of transcripts each), with 256 open files allowed.
"""

import json
import os
import random
import sys
import tarfile
import tempfile
import time
import uuid
from pathlib import Path

from measuring import TOOL, count_lines, measure

MEMORY_MIB = 200
RATIOS = {("timeline", "--jobs", "1"): 4.0, ("timeline", "--jobs", "2"): 2.5, ("report", "--jobs", "2"): 4.5}
FLOOR = (
    "import glob, json, sys\nfor name in glob.glob(sys.argv[1]):\n for line in open(name, 'rb'):\n  json.loads(line)"
)
FOLDER = "home/alice/.claude/projects/-srv-app"
# Real source code as the text, so that the secret scanner has realistic work.
TEXT = "".join(path.read_text("utf-8", "replace") for path in sorted(Path(os.__file__).parent.glob("*.py")))


def step(rng):
    """A reply, a call and its result, with the second copy of the output that Claude Code keeps."""

    def text(mean):
        start = rng.randrange(len(TEXT))
        return TEXT[start : start + 10 + int(rng.expovariate(1 / mean))].strip() or "ok"

    call, output = f"toolu_{rng.getrandbits(96):x}", text(3000)
    shell = ("Bash", {"command": f"pytest -q tests/test_{rng.randrange(50)}.py | tail -20"})
    name, arguments = rng.choice((shell, ("Read", {"file_path": f"/srv/app/m{rng.randrange(500)}.py"})))
    speaker = "user" if rng.random() < 0.15 else "assistant"
    yield speaker, [{"type": "text", "text": text(500)}], {}
    yield "assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}], {}
    result = {"type": "tool_result", "tool_use_id": call, "content": output}
    yield "user", [result], {"toolUseResult": {"stdout": output, "stderr": ""}}


def write_transcript(root, size, rng):
    """Returns the number of rows that it should give."""
    session, parent, now, rows = str(uuid.UUID(int=rng.getrandbits(128))), None, 1.79e9 + rng.randrange(10**6), 0
    Path(root, FOLDER).mkdir(parents=True, exist_ok=True)
    with open(f"{root}/{FOLDER}/{session}.jsonl", "wb") as file:
        while file.tell() < size:
            for role, content, more in step(rng):
                now, rows = now + rng.randrange(9), rows + 1
                record = {"parentUuid": parent, "isSidechain": False, "type": role}
                parent = str(uuid.UUID(int=rng.getrandbits(128)))
                record.update(message={"role": role, "model": "m", "content": content}, uuid=parent, cwd="/srv/app")
                record.update(timestamp=time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now)), sessionId=session)
                file.write(json.dumps({**record, **more}, ensure_ascii=False).encode("utf-8") + b"\n")
    return rows


def run(label, evidence, rows, *command, **options):
    out = f"{evidence}.out"
    seconds, memory = measure(*TOOL, *command, evidence, "-o", out, **options)
    if count_lines(f"{out}/timeline.jsonl") != rows:
        sys.exit(f"{label}: the timeline does not have {rows} rows")
    print(f"{label}: {rows:,} rows in {seconds:.1f} s, {memory:.0f} MiB (limit {MEMORY_MIB})")
    return seconds, memory <= MEMORY_MIB


def heavy(root, rng, megabytes=200):
    rows = sum(write_transcript(root, 10**6, rng) for _ in range(megabytes))
    for command, limit in RATIOS.items():
        ratios = []
        for _ in range(5):  # in pairs, because a shared machine's speed drifts
            floor = measure(sys.executable, "-c", FLOOR, f"{root}/{FOLDER}/*")[0]
            seconds, small_enough = run(" ".join(command), root, rows, *command)
            ratios.append(seconds / floor)
            yield small_enough
        least, _, median, _, most = sorted(ratios)
        print(f"  {median:.2f} times the floor, the median of {least:.2f} to {most:.2f} (limit {limit})")
        yield median <= limit


def single(root, rng, megabytes=1000):
    rows = write_transcript(root, megabytes * 10**6, rng)
    for command in (("timeline", "--jobs", "1"), ("report",)):
        yield run(f"one transcript, {command[0]}", root, rows, *command)[1]


def fleet(root, rng, megabytes=2):
    rows = 0
    os.mkdir(root)
    for host in range(500):
        with tempfile.TemporaryDirectory() as image:
            rows += sum(write_transcript(image, megabytes * 10**5, rng) for _ in range(10))
            Path(image, "etc").mkdir()
            Path(image, "etc/hostname").write_text(f"ws{host}")
            with tarfile.open(f"{root}/ws{host}.tar.gz", "w:gz", compresslevel=1) as archive:
                archive.add(image, ".")
    for command in ("timeline", "report"):
        yield run(f"500 archives, {command}", root, rows, command, open_files=256)[1]


def main(case="heavy", *megabytes):
    cases = {"heavy": heavy, "single": single, "fleet": fleet}
    if case not in cases:
        return __doc__
    with tempfile.TemporaryDirectory() as work:
        held = list(cases[case](f"{work}/evidence", random.Random(1), *map(int, megabytes)))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
