"""A renamed field, table, column or tool is reported, whichever parser meets it."""

import importlib
import random
import zlib
from pathlib import Path

import pytest
import renaming
from doubleagent.core.timeline import plugins
from fuzz_kit import rounds
from test_every_parser import every_parser

import support

ONE_IN = max(1, (24 if support.WINDOWS else 8) // len(rounds(1)))
_LINES = Path(__file__).with_name("unnoticed_renames.txt").read_text(encoding="utf-8").splitlines()
UNNOTICED = {name: renames for name, *renames in (line.split() for line in _LINES if not line.startswith("#"))}


@every_parser
def test_a_rename_that_loses_conversation_is_reported(tmp_path, name):
    """Each name is drawn by its own checksum, so that a new field in a fixture does not change which others are."""
    importlib.import_module(f"fixtures.{name}").build(tmp_path)
    files = {path: path.read_bytes() for path in sorted(tmp_path.rglob("*")) if path.is_file()}
    before, rng, silent = support.Timeline(tmp_path), random.Random(name), []
    assert renaming.warnings(before) == []
    for kind, old in renaming.names_in(files):
        if old in plugins.vocabulary(name) and zlib.crc32(f"{name} {kind} {old}".encode()) % ONE_IN == 0:
            renaming.rename(files, kind, old, rng)
            after = support.Timeline(tmp_path)
            if renaming.conversation(after) < renaming.conversation(before) and not renaming.warnings(after):
                silent.append(f"{kind}:{old}")
    assert [rename for rename in silent if rename not in UNNOTICED.get(name, ())] == []


@pytest.mark.parametrize(
    ("name", "kind", "old", "said"),
    [
        ("claude_code", "field", "input", "a shell call of Bash with no target"),
        ("gemini_cli", "field", "toolCalls", "calls"),
        ("hermes", "table", "messages", "and no table messages"),
        ("hermes", "column", "content", "text in the unknown field zq"),
        ("cursor", "table", "cursorDiskKV", "an unknown table zq"),
    ],
)
def test_the_summary_names_what_changed(tmp_path, name, kind, old, said):
    importlib.import_module(f"fixtures.{name}").build(tmp_path)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    renaming.rename(files, kind, old, random.Random(0))
    assert [line for line in renaming.warnings(support.Timeline(tmp_path)) if said in line]


def one_block(root, role, **block):
    record = {"type": role, "uuid": "u1", "sessionId": "s", "message": {"content": [block]}}
    support.write_jsonl(root / "home/alice/.claude/projects/-srv-p/s.jsonl", [record])
    return support.Timeline(root)


@pytest.mark.parametrize(
    ("tool", "arguments", "drift", "other_tools"),
    [
        ("Bash", {"command": "id"}, {}, {}),
        ("Bash", {"cmd": "id"}, {"a shell call of Bash with no target": 1}, {}),
        ("Shell", {"command": "id"}, {"a call of the unknown tool Shell, which no finding judges": 1}, {"Shell": 1}),
        ("Ponder", {"minutes": 3}, {}, {"Ponder": 1}),
    ],
)
def test_calls_that_cannot_be_judged_are_counted_and_shown(tmp_path, tool, arguments, drift, other_tools):
    found = one_block(tmp_path, "assistant", type="tool_use", id="t1", name=tool, input=arguments)
    assert [(source["drift"], source["other_tools"]) for source in found.sources] == [(drift, other_tools)]
    assert bool(renaming.warnings(found)) == bool(drift)
    assert (f"claude-code {tool} (1)" in found.out + found.err) == bool(other_tools)


def test_a_result_with_no_call(tmp_path):
    found = one_block(tmp_path, "user", type="tool_result", tool_use_id="t1", content="done")
    assert [source["drift"] for source in found.sources] == [{"a result with no call": 1}]
