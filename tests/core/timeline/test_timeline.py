"""The timeline's own promises: order, copies, times, filters, and outputs that appear whole."""

import errno
import hashlib
import json
import os
import random
import re
import stat

import pytest
from doubleagent.core import sorter
from doubleagent.core.results import rowformat
from doubleagent.core.sqlite import snapshot
from doubleagent.core.timeline import input_reader, merge, run_parser
from fixtures import claude_code as made
from fixtures.claude_code import GONE, SESSION, T0, at, call, prompt, reply, result

import doubleagent
import support


@pytest.fixture
def image(tmp_path):
    made.build(tmp_path / "image")
    return tmp_path / "image"


def test_every_row_has_every_field_in_time_order(image):
    rows = support.Timeline(image, "--host", "ws1").rows
    assert {tuple(row) for row in rows} == {rowformat.FIELDS}
    numbers = {"sequence", "exit_code", "source_line"}
    assert all(isinstance(value, str) for row in rows for name, value in row.items() if name not in numbers)
    assert [row["timestamp_utc"] for row in rows] == sorted(row["timestamp_utc"] for row in rows)
    assert len({row["event_id"] for row in rows}) == len(rows)
    assert {row["host"] for row in rows} == {"ws1"}
    sequence = [row["sequence"] for row in rows if row["session_id"] == SESSION]
    assert sequence == list(range(1, len(sequence) + 1))


def test_the_inventory_accounts_for_each_file(image):
    found = support.Timeline(image)
    (source,) = [source for source in found.sources if source["path"].endswith(f"{SESSION}.jsonl")]
    data = made.path(image).read_bytes()
    assert (source["sha256"], source["parser"]) == (hashlib.sha256(data).hexdigest(), "claude-code")
    assert source["records"] == data.count(b"\n")
    assert (found.inventory["format"], found.inventory["version"]) == (1, doubleagent.__version__)


def test_a_large_database_that_several_parsers_read_is_copied_and_hashed_once(tmp_path, monkeypatch):
    path = tmp_path / "home/alice/.config/Cursor/User/globalStorage/state.vscdb"
    support.write_db(path, "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
    calls, sha256, committed_file = [], run_parser._sha256, snapshot.committed_file
    monkeypatch.setattr(input_reader, "_HASHED_APART", 100)
    monkeypatch.setattr(run_parser, "_sha256", lambda entry: calls.append("hash") or sha256(entry))
    monkeypatch.setattr(snapshot, "committed_file", lambda *given: calls.append("copy") or committed_file(*given))
    sources = support.Timeline(tmp_path).sources
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert [(s["parser"], s["sha256"]) for s in sources] == [("cody", digest), ("cursor", digest), ("twinny", digest)]
    assert calls == ["copy", "hash"]


def test_a_transcript_like_file_that_no_parser_takes_is_named(image):
    support.write(image / "home/alice/.claude/novel/chats.jsonl", "{}")
    found = support.Timeline(image)
    assert [file["path"] for file in found.inventory["inputs"][0]["unparsed"]] == [
        "/home/alice/.claude/novel/chats.jsonl"
    ]
    assert "novel/chats.jsonl" in found.out


def test_ties_keep_the_order_of_the_conversation(tmp_path):
    made.transcript(tmp_path, [reply(str(number), timestamp=at(0)) for number in range(300)])
    assert support.Timeline(tmp_path).pick("text") == [(str(number),) for number in range(300)]


def test_one_id_with_two_contents_is_two_events(tmp_path):
    made.transcript(tmp_path, [reply(text, uuid="same", parentUuid=None) for text in ("a", "b", "a")])
    assert support.Timeline(tmp_path).pick("text") == [("a",), ("b",)]


def test_a_copied_home_appears_under_both_users(tmp_path):
    for home in ("home/alice", "home/bob"):
        made.transcript(tmp_path, [prompt("hi")], home=home)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("user")) == [("alice",), ("bob",)]
    assert len(set(found.pick("event_id"))) == len(found.sessions) == 2


def test_an_input_given_twice_counts_once(image):
    assert support.Timeline(image, image).rows == support.Timeline(image).rows


def test_a_history_fills_in_exactly_the_repeats_that_the_transcript_lost(tmp_path):
    made.transcript(tmp_path, [prompt("yes", timestamp=at(0)), prompt("yes", timestamp=at(200))])
    made.history(tmp_path, ("yes", 0, SESSION), ("yes", 100, SESSION), ("yes", 200, SESSION), ("yes", 300, GONE))
    rows = support.Timeline(tmp_path).pick("timestamp_utc", "recovered", turn_type="user")
    assert rows == [(at(0), ""), (at(100), "secondary"), (at(200), ""), (at(300), "secondary")]


def test_a_history_without_sessions_is_matched_only_to_prompts_close_in_time(tmp_path):
    made.transcript(tmp_path, [prompt("yes"), prompt("no")])
    made.history(tmp_path, ("yes", 1, None), ("no", 86400, None))
    assert support.Timeline(tmp_path).pick("text", "recovered") == [("yes", ""), ("no", ""), ("no", "secondary")]


@pytest.mark.parametrize("time", [at(60), None])
def test_equal_prompts_in_the_transcripts_of_two_sessions_stay_two(tmp_path, time):
    made.transcript(tmp_path, [prompt("again")])
    lesser = {"forkedFrom": {"sessionId": "elsewhere"}, "timestamp": time}  # ranked as a second generation's would be
    made.transcript(tmp_path, [prompt("again", **lesser)], GONE)
    assert support.Timeline(tmp_path).pick("session_id") == [(SESSION,), (GONE,)]


@pytest.mark.parametrize(
    "options, expected",
    [
        ((), ("2026-10-01T09:30:00.000Z", "assumed_utc")),
        (("--timezone", "+05:30"), ("2026-10-01T04:00:00.000Z", "local")),
        (("--timezone", "-04:00"), ("2026-10-01T13:30:00.000Z", "local")),
    ],
)
def test_a_time_with_no_offset_never_takes_the_analyst_s_zone(tmp_path, monkeypatch, options, expected):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    made.transcript(tmp_path, [prompt("hi", timestamp="2026-10-01T09:30:00")])
    assert support.Timeline(tmp_path, *options).pick("timestamp_utc", "time_basis") == [expected]


def test_a_missing_time_is_borrowed_and_says_so(tmp_path):
    made.transcript(tmp_path, [prompt("a", timestamp=None), reply("b"), reply("c", timestamp="soon"), reply("d")])
    found = support.Timeline(tmp_path)
    assert found.pick("text", "timestamp_utc", "time_basis") == [
        ("a", at(1), "session"),
        ("b", at(1), "record"),
        ("c", at(1), "session"),
        ("d", at(3), "record"),
    ]
    assert "line 3: its time cannot be read" in found.problems[0]


@pytest.fixture
def dated(tmp_path):
    for day, session in ((1, "a"), (2, "b"), (3, "c")):
        os.utime(str(made.transcript(tmp_path, [prompt(session)], session, day=day)), (10**9, 10**9))
    os.utime(str(made.transcript(tmp_path, [prompt("file", timestamp=None)], "f")), (0, T0 / 1000 + 9 * 86400))
    os.utime(str(made.transcript(tmp_path, [prompt("none", timestamp=None)], "n")), (0, 0))
    return tmp_path


@pytest.mark.parametrize(
    "options, texts",
    [
        ((), "a b c file none"),
        (("--since", "2026-10-02"), "b c file"),
        (("--until", "2026-10-02"), "a b"),
        (("--until", "2026-10-02T09:29:59"), "a"),
        (("--since", "2026-10-02T15:00+05:30", "--until", str(T0 // 1000 + 86400)), "b"),
        (("--until", "2026-10-01", "--keep-undated"), "a file none"),
        (("--since", "5200w"), "a b c file"),
    ],
)
def test_the_window_applies_to_event_times(dated, options, texts):
    assert " ".join(row["text"] for row in support.Timeline(dated, *options).rows) == texts


def test_problems_come_before_the_window_line(dated):
    support.write(made.path(dated), "torn")
    lines = support.Timeline(dated, "--until", "2026-10-01").out.splitlines()
    index = lines.index("window: the start to 2026-10-01T23:59:59.999Z, undated rows left out")
    assert lines[index - 1].startswith("problem: /home/alice/.claude/projects/")


def test_a_matched_call_keeps_its_result_and_filters_change_no_row(tmp_path):
    records = [prompt("go"), call("1", command="CURL x"), call("2", command="ls"), result("2", "f"), result("1", "200")]
    made.transcript(tmp_path, records)
    everything = support.Timeline(tmp_path).rows
    assert support.Timeline(tmp_path, "--match", "curl", "-i").rows == [everything[1], everything[4]]
    assert support.Timeline(tmp_path, "--match", "curl").code == 1
    assert support.Timeline(tmp_path, "--agent", "aider").rows == []


@pytest.mark.parametrize(
    "options, message",
    [
        (("--since", "last week"), "--since: 'last week' is not a time"),
        (("--since", "2026-10-02", "--until", "2026-10-01"), "is after --until"),
        (("--match", "("), "--match: not a regular expression"),
        (("--agent", "claude"), "--agent: no agent 'claude'"),
        (("--timezone", "Mars/Olympus"), "Mars/Olympus"),
        (("/no/such/input",), "/no/such/input: no such file or directory"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(image, tmp_path, temp_root, options, message):
    code, out, err = support.run("timeline", image, *options, "-o", tmp_path / "out")
    assert (code, out, err.count("\n"), err.startswith("error: "), message in err) == (2, "", 1, True, True)
    assert not (tmp_path / "out").exists() and not os.listdir(str(temp_root))


def test_nothing_but_the_outputs_is_left_or_changed(image, tmp_path, temp_root):
    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in image.rglob("*")}

    before, out = state(), tmp_path / "out"
    assert support.run("timeline", image, "-o", out).code == 0
    assert sorted(os.listdir(str(out))) == ["inventory.json", "sessions.jsonl", "timeline.jsonl"]
    assert (state(), os.listdir(str(temp_root))) == (before, [])


@pytest.mark.posix("permission bits")
def test_outputs_are_private(image, tmp_path):
    out = tmp_path / "out"
    assert support.run("timeline", image, "-o", out).code == 0
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (out, *out.iterdir())}
    assert modes == {"out": 0o700, "timeline.jsonl": 0o600, "sessions.jsonl": 0o600, "inventory.json": 0o600}


def test_an_unreadable_transcript_is_a_problem_and_not_a_deletion():
    with support.public_folder() as folder:
        made.build(folder / "image")
        made.path(folder / "image").chmod(0)
        code, out, _ = support.run_unprivileged(
            folder, "timeline", "--jobs", "1", folder / "image", "-o", folder / "out"
        )
        rows = support.read_jsonl(folder / "out/timeline.jsonl")
    assert (code, f"{SESSION}.jsonl: permission denied\n" in out) == (0, True)
    assert {row["target"] for row in rows if row["action"] == "session"} == {"transcript_missing"}


def test_spilling_to_disk_changes_nothing(image, monkeypatch):
    expected = support.Timeline(image)
    monkeypatch.setattr(sorter, "RUN_LINES", 3)
    monkeypatch.setattr(sorter, "FAN_IN", 2)
    monkeypatch.setattr(merge, "_SLICE_ROWS", 2)
    monkeypatch.delattr(os, "pread", raising=False)
    spilled = support.Timeline(image)
    assert (spilled.rows, spilled.sessions) == (expected.rows, expected.sessions)


def test_the_sorter_sorts_and_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setattr(sorter, "RUN_LINES", 7)
    rng, external = random.Random(1), sorter.Sorter(str(tmp_path))
    lines = [b"%d\n" % rng.randrange(500) for _ in range(1000)]
    for line in lines:
        external.add(line)
    assert (list(external), os.listdir(str(tmp_path))) == (sorted(lines), [])


def test_the_python_api_neither_prints_nor_exits(image, capsys, temp_root):
    support.write(made.path(image, "torn"), "{")
    problems = []
    assert list(doubleagent.timeline(image, on_problem=problems.append)) == support.Timeline(image).rows
    assert len(problems) == 1
    assert [row["text"] for row in doubleagent.timeline(image, match="Nightly", agent="claude-code")] == ["Nightly run"]
    assert doubleagent.detect(image) == json.loads(support.run("detect", image, "--json").out)
    with pytest.raises(doubleagent.Error, match="no such file"):
        doubleagent.detect(image / "nothing")
    with pytest.raises(TypeError, match="colour"):
        doubleagent.detect(image, colour=True)
    assert (tuple(capsys.readouterr()), os.listdir(str(temp_root))) == (("", ""), [])


def test_redaction_reaches_every_output(tmp_path):
    token = "ghp_" + "k3Jd92LmQx7Vb1Nc8Rt5Yw4Zp6Hs0Fa2Ge7U"
    image, out = tmp_path / "image", tmp_path / "out"
    made.transcript(
        image, [prompt(f"Use {token}"), call("1", command=f"echo {token}"), result("1", token)], cwd="/srv/app"
    )
    support.write(image / "srv/app/.git/config", f'[remote "origin"]\nurl = https://ci:{token}@git.example/a.git\n')
    done = support.run("report", image, "-o", out, "--redact", "--format", "csv,timesketch,sqlite,bodyfile")
    assert (done.code, {"findings.csv", "timeline.sqlite"} < set(os.listdir(str(out)))) == (0, True)
    assert [path.name for path in out.iterdir() if token[4:].encode() in path.read_bytes()] == []
    assert b"git.example/a.git" in (out / "inventory.json").read_bytes()
    redacted = support.read_jsonl(out / "timeline.jsonl")
    assert [row["event_id"] for row in redacted] == [row["event_id"] for row in support.Timeline(image).rows]


def test_a_full_disk_names_both_places_that_could_be_full(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(merge, "write", fail)
    done = support.run("timeline", support.EXAMPLE, "-o", tmp_path / "out", "--work-dir", tmp_path / "work")
    wanted = r"error: no space left on device; -o \S+out has .+ free, --work-dir \S+work has .+ free\n"
    assert (done.code, bool(re.fullmatch(wanted, done.err))) == (2, True)


def test_the_sample_row_in_the_docs_is_one_of_the_example():
    sample = (support.ROOT / "docs/timeline.md").read_text(encoding="utf-8").split("```json\n")[1].split("```")[0]
    assert json.loads(sample) in support.Timeline(support.EXAMPLE).rows
