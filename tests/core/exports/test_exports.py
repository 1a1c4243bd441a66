import contextlib
import csv
import json
import sqlite3
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from doubleagent.core.errors import Fatal
from doubleagent.core.exports import columns, export, worksheets
from doubleagent.core.results import rowformat

import made_up
import support
from made_up import HOSTILE, call, row

SAME_SECOND = "2026-10-01T09:30:15.250Z"


@pytest.fixture
def rows():
    return [
        row(text="before the epoch", timestamp_utc="1969-12-31T23:59:58.500Z"),
        *(row(text=text, user=text, timestamp_utc=SAME_SECOND) for text in HOSTILE),
        *(row(text="twice", timestamp_utc=SAME_SECOND) for _ in range(2)),
        *call("shell", "false", "x" * 40000, outcome="error", exit_code=-9, timestamp_utc=SAME_SECOND),
        row(text="guessed", timestamp_utc=SAME_SECOND, time_basis="assumed_utc", recovered="carved"),
        row(text="undated", timestamp_utc="", time_basis=""),
    ]


@pytest.fixture
def folder(tmp_path, rows):
    return made_up.write_timeline(tmp_path / "out", rows)


def read_csv(path):
    with open(str(path), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def query(folder, sql):
    with contextlib.closing(sqlite3.connect(str(folder / "timeline.sqlite"))) as database:
        return database.execute(sql).fetchall()


def test_the_columns_are_the_fields_of_a_row():
    assert sorted(columns.COLUMNS) == sorted(rowformat.FIELDS)


def test_every_format_is_the_same_on_each_run(folder):
    def exported():
        export.write(str(folder), export.FORMATS)
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.name in export.FORMATS.values()}

    first = exported()
    assert sorted(first) == sorted(export.FORMATS.values())
    assert exported() == first
    assert len(list(folder.iterdir())) == 3 + len(first)


@pytest.mark.posix("permission bits")
def test_every_format_is_private(folder):
    export.write(str(folder), export.FORMATS)
    assert {(folder / name).stat().st_mode & 0o777 for name in export.FORMATS.values()} == {0o600}


def test_an_empty_timeline(tmp_path):
    assert export.write(str(made_up.write_timeline(tmp_path, [])), export.FORMATS) == []
    assert (tmp_path / "timeline.csv").read_bytes().startswith(b"\xef\xbb\xbftimestamp_utc,")
    assert query(tmp_path, "SELECT count(*) FROM calls") == [(0,)]


def test_csv_keeps_every_row_and_reports_a_cut(folder, rows):
    (note,) = export.write(str(folder), ["csv"])
    found = read_csv(folder / "timeline.csv")
    assert [each["event_id"] for each in found] == [each["event_id"] for each in rows]
    assert note.startswith("timeline.csv: 1 row cut to 32,767 characters")
    assert found[-3]["text"].endswith("more characters]")
    assert found[-3]["exit_code"] == "-9"
    assert {"'=1+1", "nul\\x00after", "lone \\ud800 surrogate", HOSTILE[11]} <= {each["text"] for each in found}


@pytest.mark.parametrize("count, lengths", [(3, [3]), (4, [3, 1]), (6, [3, 3]), (7, [3, 3, 1])])
def test_csv_continues_in_more_files_past_a_worksheet(tmp_path, monkeypatch, count, lengths):
    monkeypatch.setattr(worksheets, "CSV_ROWS", 3)
    notes = export.write(str(made_up.write_timeline(tmp_path, [row(text=str(n)) for n in range(count)])), ["csv"])
    names = ["timeline.csv", "timeline-2.csv", "timeline-3.csv"][: len(lengths)]
    parts = [read_csv(tmp_path / name) for name in names]
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == sorted(names)
    assert [len(part) for part in parts] == lengths
    assert [each["text"] for part in parts for each in part] == [str(n) for n in range(count)]
    assert [note.endswith(names[-1]) for note in notes] == [True] * (count > 3)


@pytest.mark.posix("LibreOffice for Linux")
def test_libreoffice_reads_every_row_and_no_formula(folder, rows, tmp_path):
    export.write(str(folder), ["csv"])
    support.write(tmp_path / "unguarded.csv", "a\r\n=1+1\r\n")
    command = [support.need("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:44,34,76", "--convert-to", "ods", "--outdir", str(tmp_path)]
    subprocess.run([*command, str(folder / "timeline.csv"), str(tmp_path / "unguarded.csv")], check=True, timeout=300)
    with zipfile.ZipFile(str(tmp_path / "unguarded.ods")) as control:
        assert b"table:formula=" in control.read("content.xml")
    with zipfile.ZipFile(str(tmp_path / "timeline.ods")) as sheet:
        content = sheet.read("content.xml")
    assert b"table:formula=" not in content
    lines = ElementTree.fromstring(content).iter("{urn:oasis:names:tc:opendocument:xmlns:table:1.0}table-row")
    texts = ["".join(line.itertext()) for line in lines][1:]
    assert len(texts) == len(rows)
    assert [each["event_id"] in text for each, text in zip(rows, texts)] == [True] * len(rows)
    assert "caf\u00e9 \U0001f389" in "".join(texts)


def test_timesketch_has_its_fields_on_every_row(folder, rows):
    notes = export.write(str(folder), ["timesketch"])
    events = support.read_jsonl(folder / "timesketch.jsonl")
    assert [event["event_id"] for event in events] == [each["event_id"] for each in rows]
    assert all(event["message"] and event["timestamp_desc"] for event in events)
    assert not {"_id", "_type", "_index", "_source", "tag"} & set(events[0])
    assert next(iter(events[0])) == "datetime"
    assert [(event["datetime"], event["timestamp"]) for event in (events[0], events[1], events[-1])] == [
        ("1969-12-31T23:59:58.500+00:00", -1500000),
        ("2026-10-01T09:30:15.250+00:00", 1790847015250000),
        ("1970-01-01T00:00:00.000+00:00", 0),
    ]
    assert (events[-1]["timestamp_desc"], events[-1]["timestamp_utc"]) == ("Not a time", None)
    assert "zone unknown" in events[-2]["timestamp_desc"]
    assert "recovered (carved)" in events[-2]["message"]
    assert len(events[-3]["text"]) == 40000
    assert "lone \\ud800 surrogate" in [event["text"] for event in events]
    assert notes[0] == 'timesketch.jsonl: 1 undated row placed at 1970-01-01 as "Not a time"'
    assert [note.partition(", which")[0] for note in notes[1:]] == [
        "timesketch.jsonl: 1 row with a text over 32,766 bytes"
    ]


def test_an_impossible_date_counts_as_none(tmp_path):
    made_up.write_timeline(tmp_path, [row(timestamp_utc="2026-13-45T00:00:00.000Z")])
    assert len(export.write(str(tmp_path), ["timesketch", "bodyfile"])) == 2
    assert support.read_jsonl(tmp_path / "timesketch.jsonl")[0]["datetime"].startswith("1970-01-01")


@pytest.mark.posix("mactime")
def test_mactime_reads_every_row_in_order(folder, rows):
    (note,) = export.write(str(folder), ["bodyfile"])
    command = [support.need("mactime"), "-b", str(folder / "timeline.body"), "-d", "-y", "-z", "UTC"]
    lines = subprocess.check_output(command).decode("utf-8").split("\n")[1:-1]
    expected = [rows[0], rows[-1], *rows[1:-1]]
    assert [line.rsplit("(event ", 1)[1][:24] for line in lines] == [each["event_id"] for each in expected]
    assert "[real time: 1969-12-31T23:59:58.500Z]" in lines[0]
    assert "[real time: unknown]" in lines[1]
    assert lines[2].startswith("2026-10-01T09:30:15Z")
    assert "[time basis: assumed_utc]" in lines[-1]
    assert any("a|b%7C%0A" in line for line in lines)
    assert note.startswith("timeline.body: 2 rows with no time")


def test_sqlite_holds_whole_rows_and_searches_past_a_nul(folder, rows):
    export.write(str(folder), ["sqlite"])
    assert query(folder, "SELECT line, event_id FROM events") == [(n, r["event_id"]) for n, r in enumerate(rows, 1)]
    assert query(folder, "SELECT max(length(text)), min(exit_code) FROM events") == [(40000, -9)]
    assert query(folder, "SELECT count(*) FROM events WHERE text LIKE 'nul%after'") == [(1,)]
    assert json.loads(query(folder, "SELECT counts FROM sessions WHERE user = 'alice'")[0][0])["tool_use"] == 1


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM events WHERE event_id = 'x'",
        "SELECT * FROM events WHERE timestamp_utc > '2026'",
        "SELECT * FROM events WHERE session_id = 'x' ORDER BY sequence",
        "SELECT * FROM calls WHERE action = 'shell'",
    ],
)
def test_sqlite_answers_common_questions_from_an_index(folder, sql):
    export.write(str(folder), ["sqlite"])
    plan = " ".join(step[-1] for step in query(folder, "EXPLAIN QUERY PLAN " + sql))
    assert "USING INDEX" in plan
    assert "SCAN" not in plan


def test_sqlite_joins_each_call_to_its_own_result(tmp_path):
    mine, copied = call("shell", "mine", "for alice"), call("shell", "copied", "for bob", user="bob", exit_code=2**70)
    unanswered = call("shell", "unanswered")[0]
    made_up.write_timeline(tmp_path, [unanswered, mine[0], *copied, mine[1], *call("shell", "again", outcome="denied")])
    export.write(str(tmp_path), ["sqlite"])
    assert query(tmp_path, "SELECT target, outcome, output FROM calls ORDER BY line") == [
        ("unanswered", "", None),
        ("mine", "ok", "for alice"),
        ("copied", "ok", "for bob"),
        ("again", "denied", ""),
    ]


def test_sqlite_holds_the_findings_when_there_are_some(folder):
    support.write_jsonl(folder / "findings.jsonl", [{"rule": "r", "severity": "high", "events": ["e1"]}])
    export.write(str(folder), ["sqlite"])
    assert query(folder, "SELECT rule, severity, events FROM findings") == [("r", "high", '["e1"]')]


def test_a_python_without_sqlite_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlite3", None)
    export.check(["csv"])
    with pytest.raises(Fatal, match="built with the sqlite3 module"):
        export.check(["csv", "sqlite"])
