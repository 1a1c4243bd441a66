"""The report command from end to end, on the example image."""

import re
import subprocess

import pytest

import support

KEYS = (b"AKIAMADEUP7Q2XK4ZT5W", b"9fK2xQ7vLr4Tn8Zc1Hs6Wb3Yd5Pj0Gm")
ALL_FORMATS = ("--format", "csv,timesketch,sqlite,bodyfile")


def report(folder, *options):
    result = support.run("report", support.EXAMPLE, "-o", folder, *ALL_FORMATS, *options)
    assert (result.code, result.err) == (0, "")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "out"
    report(folder)
    return folder


def recipes(language):
    page = (support.ROOT / "docs" / "exports.md").read_text(encoding="utf-8")
    return "".join(re.findall(f"```{language}\n(.*?)```", page, re.S))


def test_the_example_is_read_whole():
    timeline = support.Timeline(support.EXAMPLE)
    timeline.assert_clean()
    assert timeline.inventory["inputs"][0]["unparsed"] == []
    assert set(timeline.pick("host", "user", "agent")) == {
        ("devbox-17", "alice", "claude-code"),
        ("devbox-17", "alice", "codex-cli"),
        ("devbox-17", "bob", "codex-cli"),
        ("devbox-17", "bob", "gemini-cli"),
        ("devbox-17", "bob", "aider"),
    }
    assert len(timeline.where(outcome="denied")) == 1
    lost = timeline.one("What exactly did you send", recovered="secondary", turn_type="user")
    assert timeline.one(target="transcript_deleted")["session_id"] == lost["session_id"]
    assert timeline.where(time_basis="file") == []  # a checkout does not keep the times of files


def test_the_example_tells_its_story_and_clears_the_other_user(out):
    findings = support.read_jsonl(out / "findings.jsonl")
    assert {finding["user"] for finding in findings} == {"alice"}
    assert {finding["category"] for finding in findings} >= {
        *("prompt_injection", "credential_access", "secret_exposure", "exfiltration"),
        *("persistence", "permission_bypass", "anti_forensics"),
    }


def test_the_page_is_the_same_for_any_number_of_jobs(tmp_path):
    one, two = (report(tmp_path, "--jobs", jobs) for jobs in (1, 2))
    assert one["report.html"].replace(b'"--jobs","1"', b'"--jobs","2"') == two["report.html"]


def test_redaction_reaches_every_output(out, tmp_path):
    assert all(key in (out / "report.html").read_bytes() for key in KEYS)
    outputs = report(tmp_path, "--redact")
    assert len(outputs) >= 17
    assert [name for name, data in outputs.items() if any(key in data for key in KEYS)] == []


@pytest.mark.parametrize("command", re.findall(r"(?m)^(?:jq|mactime) .*", recipes("sh")))
@pytest.mark.posix("sh, jq and mactime")
def test_a_shell_recipe_gives_rows(out, command):
    support.need(command.split()[0])
    assert b"2026-10-01T" in subprocess.check_output(["sh", "-c", command], cwd=str(out.parent))


@pytest.mark.parametrize("query", re.findall(r"(?ms)^SELECT .*?;", recipes("sql")))
@pytest.mark.posix("the sqlite3 program")
def test_a_sql_recipe_gives_rows(out, query):
    assert b"2026-10-01T" in subprocess.check_output([support.need("sqlite3"), str(out / "timeline.sqlite"), query])
