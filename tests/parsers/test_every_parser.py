"""What must hold for every parser: on its fixture, and on truncated and mutated copies of it."""

import contextlib
import faulthandler
import importlib
import json
import random
import sqlite3
from pathlib import Path

import pytest
from doubleagent.core import catalog
from doubleagent.core.contract.event import CALL_ACTIONS, SYSTEM_ACTIONS
from doubleagent.core.timeline.plugins import Plugins, is_working
from fuzz_kit import rounds

import support

ROUNDS = len(rounds(3 if support.WINDOWS else 9))  # files are slow under Wine; three meet each kind of damage
PLUGINS = Plugins(catalog.load().agents)
PARSERS = {name: parser for name, parser in PLUGINS.all().items() if is_working(parser)}
ODD_VALUES = (None, 7, -1.5, True, "", "text", [], {}, [None], {"type": None}, [[1]])
ACTIONS = {"tool_use": CALL_ACTIONS, "system": SYSTEM_ACTIONS}
VOCABULARY = {
    "actor": ("", "person", "agent", "program"),
    "outcome": ("", "ok", "error", "denied"),
    "approval": ("", "off", "partial", "on", "person", "rule"),
    "time_basis": ("", "record", "local", "assumed_utc", "session", "file"),
    "recovered": ("", "secondary", "deleted"),
}
every_parser = pytest.mark.parametrize("name", sorted(PARSERS))


def build(name, root):
    importlib.import_module(f"fixtures.{name}").build(root)


def check_rows(found):
    assert len({row["event_id"] for row in found.rows}) == len(found.rows)
    for row in found.rows:
        assert row["action"] in ACTIONS.get(row["turn_type"], ("",)), row
        assert all(row[field] in words for field, words in VOCABULARY.items()), row
        assert row["source_file"] and (row["turn_type"] != "tool_use" or row["tool_use_id"]), row
    assert [problem for problem in found.problems if "parser fault" in problem] == []


def test_every_parser_loads():
    assert PLUGINS.problems == []


def test_how_many_agents_are_known_read_and_captured():
    assert len(catalog.load().agents) >= 70
    assert len({parser.agent for parser in PARSERS.values()}) >= 65
    assert len({parser.agent for parser in PARSERS.values() if parser.validated == "capture"}) >= 33


def test_an_agent_with_no_parser_is_a_gap(tmp_path):
    agents = [agent for agent in PLUGINS.agents() if not any(PLUGINS.describe(agent))]
    globs = dict(reversed(catalog.load().rows(catalog.HOME)))
    for agent in agents:
        support.write(tmp_path / "home/alice" / globs[agent].replace("*", "x") / "chat", "made up")
    gaps = support.Timeline(tmp_path).inventory["inputs"][0]["gaps"]
    assert {"copilot", "copilot-visual-studio"} <= set(agents)
    assert sorted(gap["why"] for gap in gaps) == [f"no parser reads the files of {agent}" for agent in agents]


@every_parser
def test_the_fixture_reads_cleanly(tmp_path, name):
    build(name, tmp_path)
    found = support.Timeline(tmp_path)
    found.assert_clean()
    check_rows(found)
    assert PARSERS[name].validated and found.where(agent=PARSERS[name].agent)
    assert found.inventory["inputs"][0]["unparsed"] == []
    assert support.Timeline(tmp_path, "--recover").rows == found.rows


@every_parser
def test_a_collection_of_the_fixture_gives_the_same_rows(tmp_path, name):
    build(name, tmp_path / "image")
    assert support.run("collect", "-q", "--deep", "-r", tmp_path / "image", "-o", tmp_path / "out").code == 0

    def conversation(evidence):
        rows = support.Timeline(evidence).rows
        return sorted((row["agent"], row["turn_type"], row["text"]) for row in rows if row["turn_type"] != "system")

    assert conversation(next((tmp_path / "out").glob("*.tar.gz"))) == conversation(tmp_path / "image")


def retype(value, rng):
    """`value` with one part of it, at any depth, replaced by something of another shape."""
    if isinstance(value, (dict, list)) and value and rng.random() < 0.8:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = retype(value[key], rng)
        return value
    return rng.choice(ODD_VALUES)


def retype_text(text, rng):
    try:
        return json.dumps(retype(json.loads(text), rng))
    except (ValueError, TypeError):
        return text


def retype_database(path, rng):
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            with contextlib.suppress(sqlite3.Error):  # a constraint may refuse the change
                cursor = db.execute(f'SELECT rowid, * FROM "{table}"')
                for row in cursor.fetchall():
                    column = rng.randrange(1, len(row))
                    value = rng.choice((row[column], retype_text(row[column], rng), None, 7, b"\xff"))
                    update = f'UPDATE "{table}" SET "{cursor.description[column][0]}" = ? WHERE rowid = ?'
                    db.execute(update, (value, row[0]))
        db.commit()


def mutate(path, round_number, rng):
    data = bytearray(path.read_bytes())
    if round_number % 3 == 0:
        path.write_bytes(data[: rng.randrange(len(data) + 1)])
    elif round_number % 3 == 1:
        for _ in range(1 + len(data) // 700 if data else 0):
            data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data)
    elif data.startswith(b"SQLite format 3"):
        retype_database(path, rng)
    else:
        text = data.decode("utf-8", "replace")
        parts = text.split("\n") if path.suffix == ".jsonl" else [text]
        parts = [retype_text(part, rng) if rng.random() < 0.6 else part for part in parts]
        path.write_bytes("\n".join(parts).encode("utf-8"))


@every_parser
def test_damage_never_crashes_hangs_or_goes_uncounted(tmp_path, name, recwarn):
    build(name, tmp_path)
    originals = {path: path.read_bytes() for path in sorted(tmp_path.rglob("*")) if path.is_file()}
    counted = {source["path"] for source in support.Timeline(tmp_path).sources if source["records"]}
    faulthandler.dump_traceback_later(120 + ROUNDS, exit=True, file=2)
    try:
        for round_number in range(ROUNDS):
            rng = random.Random(f"{name} {round_number}")
            for path, data in originals.items():
                path.write_bytes(data)
                if path.relative_to(tmp_path).parts[0] != "etc":
                    mutate(path, round_number, rng)
            found = support.Timeline(tmp_path, *["--recover"] * (round_number % 2))
            check_rows(found)
            check_lines_are_counted(found, tmp_path, counted)
    finally:
        faulthandler.cancel_dump_traceback_later()
    # On Python 3.6 a StopIteration ends the generator around it with only a warning, and the rest is lost.
    assert [str(warning.message) for warning in recwarn if "StopIteration" in str(warning.message)] == []


def check_lines_are_counted(found, root, counted):
    """Counted from outside: a JSON Lines file that a parser goes through has at least a record for each line."""
    for source in found.sources:
        if source["path"].endswith(".jsonl") and source["path"] in counted:
            data = Path(str(root) + source["path"]).read_bytes()
            lines = sum(bool(line.strip(b" \t\r\0")) for line in data.split(b"\n"))
            same_file = [other["records"] for other in found.sources if other["path"] == source["path"]]
            reported = any(
                problem.startswith(source["path"]) and "damaged" not in problem for problem in found.problems
            )
            assert max(same_file) >= lines or reported, source
