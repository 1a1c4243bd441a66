"""A one-prompt transcript, and short ways to say what a run found and what it did not read."""

import json
import tarfile

import support


def claude(text, session="s1", second=0):
    record = {"type": "user", "uuid": f"{session}-{second}", "sessionId": session, "cwd": "/srv/app"}
    record.update(timestamp=f"2026-10-01T10:00:{second:02}.000Z", message={"role": "user", "content": text})
    return json.dumps(record) + "\n"


def packed(root):
    path = root.with_suffix(".tar")
    with tarfile.open(str(path), "w") as tar:
        tar.add(str(root), ".")
    return path


def detect(*argv):
    result = support.run("detect", "--json", *argv)
    assert result.code == 0, result.err
    return json.loads(result.out)


def prompts(timeline):
    return sorted(timeline.pick("user", "text", turn_type="user"))


def gaps_of(found):
    """The kind and path of each gap of a timeline, of `detect --json` or of collection.json."""
    records = [found] if isinstance(found, dict) else found.inventory["inputs"]
    return [(gap["kind"], gap["path"]) for record in records for gap in record["gaps"]]
