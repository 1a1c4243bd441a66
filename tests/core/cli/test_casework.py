"""A case through the command line: verdicts, a baseline, exhibits, tags, summary.md and folders of archives."""

import contextlib
import csv
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import made_up
import support
from made_up import call, row

EXAMPLE = Path(support.TOOL).parent / "tests" / "example"
ALL_FORMATS = ("--format", "csv,timesketch,sqlite,bodyfile,markdown")
TOKEN = "ghp_" + "Qm7Rt2Vx9Lk4Zp8Wn3Hs6Jd1Fb5Gc0Ya7Ue2"


def report(source, out, *options):
    done = support.run("report", source, "-o", out, "--jobs", "1", *options)
    assert done.code == 0, done.err
    return done.out


def findings(out):
    return support.read_jsonl(out / "findings.jsonl")


def table(path):
    with open(str(path), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """A timeline of two sessions, and its report."""
    top = tmp_path_factory.mktemp("case")
    rows = [*call("shell", "cat ~/.ssh/id_rsa", "k" * 9000), *call("shell", "rm -rf ~", session_id="s2")]
    made_up.write_timeline(top / "in", rows)
    report(top / "in", top / "out", *ALL_FORMATS)
    return top


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('id,verdict,note\r\n{},benign,"\'=café; ours"\r\nf-0,confirmed,later\r\n', "utf-8-sig"),
        ('sep=;\r\nID;Verdict;Note;host\r\n{} ;Benign;"=café; ours";h\r\n;;;\r\nf-0;confirmed;later\r\n', "utf-8"),
        ("note\tid\tverdict\r\n=café; ours\t{}\tbenign\r\nlater\tf-0\tconfirmed\r\n", "utf-16"),
    ],
)
def test_verdicts_as_spreadsheets_save_them(case, tmp_path, text, encoding):
    saved = support.write(tmp_path / "v.csv", text.format(findings(case / "out")[0]["id"]).encode(encoding))
    said = report(case / "in", tmp_path / "out", "--verdicts", saved, "--format", "csv")
    assert [(one["verdict"], one["note"]) for one in findings(tmp_path / "out")] == [
        ("benign", "=café; ours"),
        ("", ""),
    ]
    assert table(tmp_path / "out/findings.csv")[0]["note"] == "'=café; ours"
    assert table(tmp_path / "out/verdicts-unmatched.csv") == [{"id": "f-0", "verdict": "confirmed", "note": "later"}]
    assert "1 id of no finding in this run, kept in verdicts-unmatched.csv: f-0" in said
    report(case / "in", tmp_path / "again", "--verdicts", tmp_path / "out/findings.csv")
    assert findings(tmp_path / "again") == findings(tmp_path / "out")


def test_a_note_in_a_code_page_is_kept_and_reported(case, tmp_path):
    text = f"id,verdict,note\r\n{findings(case / 'out')[0]['id']},benign,café\r\n"
    said = report(case / "in", tmp_path / "out", "--verdicts", support.write(tmp_path / "v.csv", text.encode("cp1252")))
    assert [(one["verdict"], one["note"]) for one in findings(tmp_path / "out")][0] == ("benign", "caf\\xe9")
    assert "save it as CSV UTF-8" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,verdict\nf-1,bening\n", "line 2: the verdict is 'bening'"),
        ("id,verdict\nf-1,benign\nf-1,confirmed\n", "line 3: f-1 already has another"),
        ("id,verdict,note\nf-1,benign,a,b\n", "line 2: more cells"),
        ('id,verdict,note\nf-1,benign,"open\nf-2,confirmed,\n', "unexpected end of data"),
        ("f-1,benign\n", "a header that names"),
    ],
)
def test_a_bad_verdict_file_stops_the_run(case, tmp_path, text, cause):
    done = support.run("report", case / "in", "-o", tmp_path / "out", "--verdicts", support.write(tmp_path / "v", text))
    assert (done.code, cause in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize("has_ids", [True, False])
def test_only_what_the_baseline_lacks_is_new(case, tmp_path, has_ids):
    assert [one["new"] for one in findings(case / "out")] == [True, True]
    first = {name: value for name, value in findings(case / "out")[0].items() if has_ids or name != "id"}
    support.write_jsonl(tmp_path / "old/findings.jsonl", [first])
    assert "new:        1 high, 0 medium" in report(case / "in", tmp_path / "out", "--baseline", tmp_path / "old")
    assert [one["new"] for one in findings(tmp_path / "out")] == [False, True]


def test_findings_tag_their_events_in_each_export(case):
    out, first = case / "out", findings(case / "out")[0]
    tags = ["private-key-read", "credential_access", "high"]
    assert [(one["tags"], one["finding_ids"]) for one in table(out / "timeline.csv")[:2]] == [
        (" ".join(tags), first["id"]),
        ("", ""),
    ]
    assert [one.get("tag") for one in support.read_jsonl(out / "timesketch.jsonl")[:2]] == [tags, None]
    with contextlib.closing(sqlite3.connect(str(out / "timeline.sqlite"))) as database:
        assert json.loads(database.execute("SELECT tags FROM events WHERE line = 1").fetchone()[0]) == tags
    assert [one["path"] for one in table(out / "files.csv")] == [
        one["path"] for one in support.read_jsonl(out / "files.jsonl")
    ]
    assert [one["name"] for one in table(out / "components.csv")] == ["agent-a"]


def test_splunk_finds_every_short_field_in_the_first_5000_bytes(tmp_path):
    made_up.write_timeline(tmp_path / "in", call("shell", "rm -rf ~ #" + "語" * 6000))
    report(tmp_path / "in", tmp_path / "out", "--format", "timesketch")
    line = (tmp_path / "out/timesketch.jsonl").read_bytes().splitlines()[0]
    start = json.loads(line[:5000].rpartition(b',"target":')[0] + b"}")
    assert set(json.loads(line)) - set(start) == {"target", "message", "text"}


def test_markdown_holds_evidence_and_notes_as_text_and_obeys_redact(tmp_path):
    made_up.write_timeline(tmp_path / "in", call("shell", f"rm -rf ~ #\n# {TOKEN}\n<img src=x>", host="a|`<b>"))
    report(tmp_path / "in", tmp_path / "first")
    note = f'id,verdict,note\n{findings(tmp_path / "first")[0]["id"]},confirmed,"![x](y) `\n# {TOKEN}"\nf-0,,{TOKEN}\n'
    saved = support.write(tmp_path / "v.csv", note)
    report(tmp_path / "in", tmp_path / "out", "--verdicts", saved, "--redact", *ALL_FORMATS)
    text = (tmp_path / "out/summary.md").read_text(encoding="utf-8")
    assert "\n    <img src=x>\n" in text
    assert "\n| `` a\\|`<b> `` | 1 |" in text
    assert "\n- Note: `` ![x](y) `\\n# [" in text
    assert [path.name for path in (tmp_path / "out").iterdir() if TOKEN.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("command", ["timeline", "report"])
def test_an_exhibit_holds_nothing_of_another_session(tmp_path, command):
    out = tmp_path / "out"
    report(EXAMPLE, out, *ALL_FORMATS)
    sessions = support.read_jsonl(out / "sessions.jsonl")
    own = {"6513270e-269e-4d37-b2a7-4de452e6b438", "a4fd12aabfe228f21"}
    others = [one for one in sessions if one["session_id"] not in own]
    telling = {"/home/bob", *(one[name] for one in others for name in ("session_id", "first_prompt"))} - {""}
    expected = [one for one in support.read_jsonl(out / "timeline.jsonl") if one["session_id"] in own]
    done = support.run(command, EXAMPLE, "-o", out, "--session", "6513", "--format", "csv,markdown", "--jobs", "1")
    assert support.read_jsonl(out / "timeline.jsonl") == expected
    written = done.out.encode() + b"".join(path.read_bytes() for path in out.iterdir())
    assert [text for text in telling if text.encode() in written] == []
    inventory = json.loads((out / "inventory.json").read_bytes())
    sources = inventory["inputs"][0]["sources"]
    assert inventory["filtered_by"] == "--session 6513"
    assert {one["path"] for one in sources} == {one["source_file"] for one in expected}
    shown = support.run("show", out, "6513").out
    assert "session id:        a4fd12aabfe228f21" in shown
    assert "  [file 2, line 4]\n" in shown
    for text in (shown, (out / "summary.md").read_text(encoding="utf-8")):
        assert all(one["sha256"] in text for one in sources)
        assert f"doubleagent {inventory['version']}" in text


def test_an_exhibit_has_subagents_of_subagents_and_no_fork(tmp_path):
    rows = [row(text="go", session_id="main"), row(text="rm again", session_id="fork", parent_session_id="main")]
    rows += call("shell", "ls", session_id="main/1", parent_session_id="main")
    rows += call("shell", "rm a", session_id="deep", parent_session_id="main/1")
    source = made_up.write_timeline(tmp_path / "in", rows)
    for options, kept in (((), {"main", "main/1", "deep"}), (("--match", "rm"), {"deep"})):
        assert "left out 1 session" in report(source, tmp_path / "out", "--session", "ma", *options)
        assert {one["session_id"] for one in support.read_jsonl(tmp_path / "out/timeline.jsonl")} == kept


@pytest.mark.parametrize(("wanted", "cause"), [("s", "2 sessions start with 's'"), ("x", "no session has an id")])
def test_a_session_must_be_named_clearly(case, tmp_path, wanted, cause):
    done = support.run("timeline", case / "in", "-o", tmp_path / "out", "--session", wanted)
    assert (done.code, cause in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    for host in ("h1", "h2", "h3"):
        support.run("collect", "-q", "-r", EXAMPLE, "--host", host, "-o", folder)
    return folder


def test_the_terminal_leads_with_what_was_not_read_and_ranks_hosts(archives, tmp_path):
    shutil.copytree(str(archives), str(tmp_path / "in"))
    support.write(tmp_path / "in/bad.zip", "junk")
    lines = report(tmp_path / "in", tmp_path / "out").splitlines()
    assert lines[0].startswith("problem: ") and "bad.zip" in lines[0]
    assert sum("time zone" in line for line in lines) == 1
    assert [line.split()[2] for line in lines if line.startswith("host ")] == ["h1", "h2", "h3"]
    assert any(line.startswith("incident:   high, alice on h1") for line in lines)
    assert "1 other input could not be opened" in report(tmp_path / "in", tmp_path / "one", "--session", "6513")


def test_detect_and_verify_take_a_folder_of_archives(archives, tmp_path):
    assert support.run("verify", archives).out.endswith("OK: all of 3 inputs\n")
    folder = Path(shutil.copytree(str(archives), str(tmp_path / "in")))
    next(folder.glob("h1*.tar.gz")).write_bytes(b"junk")
    found = json.loads(support.run("detect", folder, "--json").out)
    assert [one["host"] for one in found["inputs"]] == ["", "h2", "h3"]
    assert support.run("detect", folder).out.endswith("3 inputs: 2 with agent artifacts, 1 could not be read\n")
    next(folder.glob("h2*.tar.gz")).unlink()
    done = support.run("verify", folder)
    assert (done.code, "FAILED: 2 of 3 inputs" in done.out) == (1, True)


def test_an_exhibit_lists_only_the_components_that_it_used(tmp_path):
    rows = [row("system", "/deploy", action="slash_command", target="/deploy"), row(session_id="s2")]
    source = made_up.write_timeline(tmp_path / "in", rows)
    skill = {"host": "h1", "user": "alice", "agent": "agent-a", "kind": "command", "scope": "user"}
    installed = [{**skill, "name": name, "source_file": f"/home/alice/{name}.md"} for name in ("deploy", "private")]
    support.write_jsonl(source / "installed.jsonl", installed)
    report(source, tmp_path / "out", "--session", "s1")
    assert [one["name"] for one in support.read_jsonl(tmp_path / "out/components.jsonl")] == ["agent-a", "deploy"]
    assert b"private" not in (tmp_path / "out/installed.jsonl").read_bytes()


def test_a_folder_around_one_unpacked_collection_is_that_collection(tmp_path):
    shutil.copytree(str(EXAMPLE / "home"), str(tmp_path / "image/home"))
    support.run("collect", "-q", "-k", "-r", tmp_path / "image", "--host", "h", "-o", tmp_path / "made")
    unpacked = next(path for path in (tmp_path / "made").iterdir() if path.is_dir())
    shutil.copytree(str(unpacked), str(tmp_path / "around/one"))
    found = json.loads(support.run("detect", tmp_path / "around", "--json").out)
    assert (found["kind"], found["host"]) == ("collected", "h")
