"""Transcript records in raw bytes."""

import io
import json
import random
import subprocess

import pytest
from doubleagent.core import catalog
from doubleagent.core.limits import Limits
from doubleagent.core.timeline import carve_scan
from doubleagent.core.timeline.plugins import Plugins
from fixtures import claude_code as made
from fixtures.claude_code import GONE, SESSION, call, prompt, reply, result
from fuzz_kit import rounds

import support

RECORDS = [prompt("wipe it, café"), call("1", command="rm -rf x"), result("1", "y" * 9000), reply("gone")]
CONVERSATION = ("user", "assistant", "thinking", "tool_use", "tool_result")
CARVERS = {
    name: parser
    for name, parser in Plugins(catalog.load().agents).all().items()
    if any(getattr(store, "signature", ()) for store in parser.stores)
}


def lines(records=RECORDS, session=GONE):
    return b"".join(json.dumps(r, ensure_ascii=False).encode() + b"\n" for r in made.linked(records, session))


def noise(size, seed=1):
    return random.Random(seed).getrandbits(size * 8).to_bytes(size, "little")


def test_records_come_back_from_between_random_bytes(tmp_path):
    raw = support.write(tmp_path / "raw", noise(5000) + lines() + noise(5000))
    found = support.Timeline("--carve", raw)
    assert found.pick("turn_type", "session_id", "recovered", "user") == [
        (turn_type, GONE, "carved", "") for turn_type in ("user", "tool_use", "tool_result", "assistant")
    ]
    assert found.pick("source_file", "source_ref")[0] == (str(raw), "offset 5000")
    assert found.one(turn_type="tool_result")["tool_name"] == "Bash"


def test_what_the_live_evidence_has_is_dropped_and_a_named_session_gets_its_owner(tmp_path):
    image = tmp_path / "image"
    live = made.transcript(image, [prompt("live"), reply("here")])
    made.history(image, ("wipe it, café", 0, GONE))
    raw = support.write(tmp_path / "raw", live.read_bytes() + bytes(99) + lines() + bytes(99) + lines())
    found = support.Timeline(image, "--carve", raw)
    assert found.pick("text", "recovered", session_id=SESSION) == [("live", ""), ("here", "")]
    assert found.pick("user", "recovered", session_id=GONE) == [("alice", "carved")] * 4 + [("alice", "")]
    assert found.one(action="session")["target"] == "transcript_deleted"


def test_a_record_that_is_live_under_an_agent_of_the_same_family_is_dropped(tmp_path):
    image = tmp_path / "image"
    live = support.write(image / "home/alice/.config/Claude/claude-code-sessions/a/o/imported-staging/s.jsonl", lines())
    found = support.Timeline(image, "--carve", live)
    assert found.pick("agent", "recovered") == [("claude-desktop", "")] * 4


def test_fragments_and_other_programs_json_are_counted_and_give_no_row(tmp_path):
    other = b'{"parentUuid": null, "type": "user", "message": {"content": "not an agent"}}\n'
    found = support.Timeline(
        "--carve", support.write(tmp_path / "raw", lines()[:150] + bytes(9) + other + noise(1 << 20))
    )
    assert (found.code, found.rows, found.inventory["inputs"][0]["fragments"]) == (1, [], 2)


def scan(data):
    found = carve_scan.find(io.BytesIO(data), [b'{"parentUuid":'], Limits(), len)
    return [(one.offset, one.data) for one in found if one.record]


@pytest.mark.parametrize("size", [1, 7, 64, 1000])
def test_a_record_across_a_buffer_edge(monkeypatch, size):
    data = noise(333) + lines() + b"junk" + lines().replace(b"\n", b"")
    expected = scan(data)
    monkeypatch.setattr(carve_scan, "BUFFER", size)
    assert (len(expected), scan(data)) == (8, expected)


def test_fuzz_finds_every_untouched_record_and_nothing_that_is_not_there(monkeypatch):
    records = lines([prompt(f"p{number}") for number in range(12)]).splitlines(True)
    for seed in rounds(200):
        rng = random.Random(seed)
        monkeypatch.setattr(carve_scan, "BUFFER", rng.choice((5, 100, 4096)))
        data, whole = b"", []
        for record in records:
            data += rng.choice((b"", b"\0" * 9, noise(40, seed), b'{"parentUuid":' * 3, record[: rng.randrange(99)]))
            whole.append((len(data), record[:-1]))
            data += record
        assert scan(data) == whole, seed


@pytest.mark.parametrize("name", sorted(CARVERS))
@pytest.mark.posix("the ext4 tools")
def test_deleted_transcripts_come_back_from_a_real_ext4_image(tmp_path, name):
    mkfs, debugfs = support.need("mkfs.ext4"), support.need("debugfs")
    image, disk, agent = tmp_path / "image", tmp_path / "disk.raw", CARVERS[name].agent
    __import__(f"fixtures.{name}", fromlist=["build"]).build(image)
    live = support.Timeline(image, "--agent", agent)
    transcripts = {row["source_file"] for row in live.rows if row["source_line"] and not row["recovered"]}
    subprocess.run([mkfs, "-q", "-d", str(image), str(disk), "8M"], check=True, stdout=subprocess.DEVNULL)
    script = "".join(f'rm "{path}"\n' for path in transcripts).encode("utf-8")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([debugfs, "-w", "-f", "-", str(disk)], input=script, check=True, **quiet)

    def said(timeline):
        return {(row["turn_type"], row["text"]) for row in timeline.rows if row["turn_type"] in CONVERSATION}

    carved = support.Timeline("--carve", disk)
    assert {row["agent"] for row in carved.rows} == {agent}
    assert {"user", "assistant", "tool_use", "tool_result"} <= {turn_type for turn_type, _ in said(carved)}
    assert said(carved) <= said(live)
    both = support.Timeline(image, "--carve", disk, "--agent", agent)
    assert [row["text"] for row in both.where(recovered="carved") if row["turn_type"] in CONVERSATION] == []
