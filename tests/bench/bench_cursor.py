"""Time `timeline` on a large Cursor database and on one a quarter of its size, and measure its peak memory.

usage: bench_cursor.py [MEGABYTES]      the default is 2000
"""

import contextlib
import json
import os
import random
import sqlite3
import sys
import tempfile
import uuid
from pathlib import Path

from measuring import TOOL, count_lines, measure

MOST_MIB = 200
MOST_RATIO = 5  # of the two times; linear is 4
TURNS = 25
ROWS_PER_TURN = 4
EMPTY_FIELDS = {f"unusedList{number}": [] for number in range(60)}  # as every real bubble has


def turn(rng, number):
    """A prompt, a command with its result and a reply; and the model's copy of the result."""
    call_id, output = f"call-{number}", f"line {number} of the output\n" * rng.randrange(100, 900)
    call = {"name": "run_terminal_command_v2", "toolCallId": call_id, "status": "completed"}
    call.update(
        params=json.dumps({"command": f"make {number}"}), result=json.dumps({"output": output, "exitCodeV2": 0})
    )
    bubbles = [{"type": 1, "text": f"Prompt {number}"}, {"type": 2, "toolFormerData": call}]
    bubbles.append({"type": 2, "text": f"Reply {number}. " * 60})
    return bubbles, {"role": "tool", "content": [{"type": "tool-result", "toolCallId": call_id, "result": output}]}


def conversation(rng, first):
    composer_id, headers = uuid.UUID(int=rng.getrandbits(128)), []
    for number in range(first, first + TURNS):
        bubbles, copy = turn(rng, number)
        for bubble in bubbles:
            headers.append({"bubbleId": str(uuid.UUID(int=rng.getrandbits(128)))})
            bubble.update(EMPTY_FIELDS, createdAt=1_790_000_000_000 + 1000 * number)
            yield f"bubbleId:{composer_id}:{headers[-1]['bubbleId']}", bubble
        yield f"agentKv:blob:{rng.getrandbits(256):064x}", copy
    yield f"composerData:{composer_id}", {"name": f"Chat {first}", "fullConversationHeadersOnly": headers}


def build(image, size):
    """Returns how many rows the timeline must have."""
    path = image / "home/alice/.config/Cursor/User/globalStorage/state.vscdb"
    path.parent.mkdir(parents=True)
    rng, turns = random.Random(1), 0
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        db.executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=OFF;")
        for table in ("ItemTable", "cursorDiskKV"):
            db.execute(f"CREATE TABLE {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        while path.stat().st_size < size:
            rows = ((key, json.dumps(value)) for key, value in conversation(rng, turns))
            db.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", rows)
            db.commit()
            turns += TURNS
    return turns * ROWS_PER_TURN


def parse(megabytes):
    """The best of three times, and the peak MiB of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        expected = build(Path(folder, "image"), megabytes * 10**6)
        os.sync()
        runs = [measure(*TOOL, "timeline", f"{folder}/image", "-o", f"{folder}/out") for _ in range(3)]
        seconds, peak = min(seconds for seconds, _ in runs), max(peak for _, peak in runs)
        rows = count_lines(f"{folder}/out/timeline.jsonl")
    if rows != expected:
        sys.exit(f"{rows} rows, not {expected}")
    print(f"{megabytes:g} MB: {rows:,} rows in {seconds:.1f} s, peak {peak:.0f} MiB")
    return seconds, peak


def main():
    megabytes = float(sys.argv[1]) if sys.argv[1:] else 2000
    (short, _), (long, peak) = parse(megabytes / 4), parse(megabytes)
    print(f"four times the size took {long / short:.1f} times as long")
    return int(peak > MOST_MIB or long / short > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
