"""A session that is named but has no transcript: ordinary retention, or a recent deletion."""

import pytest
from fixtures import claude_code as made
from fixtures.claude_code import GONE, SESSION, T0, prompt

import support

DAY = 86400


def verdicts(root):
    return support.Timeline(root).pick("session_id", "target", action="session")


@pytest.fixture
def image(tmp_path):
    made.transcript(tmp_path, [prompt("live")])
    return tmp_path


@pytest.mark.parametrize(
    "days_ago, kept_for, verdict",
    [
        (0, None, "transcript_deleted"),
        (20, None, "transcript_deleted"),
        (45, None, "transcript_expired"),
        (45, 365, "transcript_deleted"),
        (10, 7, "transcript_expired"),
    ],
)
def test_retention_is_told_from_deletion(image, days_ago, kept_for, verdict):
    made.history(image, ("one", -days_ago * DAY - 60, GONE), ("two", -days_ago * DAY, GONE), ("live", 0, SESSION))
    support.write(image / "home/alice/.claude/settings.json", {"cleanupPeriodDays": kept_for} if kept_for else {})
    assert verdicts(image) == [(GONE, verdict)]


def test_a_session_that_only_ran_a_command_had_no_transcript_to_lose(image):
    made.history(image, ("/exit", 5, GONE))
    assert verdicts(image) == []


@pytest.mark.parametrize(
    "name, content, age, verdict",
    [
        (f"file-history/{GONE}/ab@v1", "text", 60, "transcript_deleted"),
        (f"todos/{GONE}-agent-{GONE}.json", '[{"content": "x"}]', 60, "transcript_deleted"),
        (f"todos/{GONE}-agent-{GONE}.json", "[]", 60, "transcript_missing"),
        (f"file-history/{GONE}/ab@v1", "copied later", -90 * DAY, "transcript_missing"),
    ],
)
def test_files_named_after_a_session(image, name, content, age, verdict):
    support.write(image / "home/alice/.claude" / name, content, mtime=T0 / 1000 - age)
    assert verdicts(image) == [(GONE, verdict)]


def test_a_transcript_that_the_collector_skipped_is_not_called_deleted(image, tmp_path_factory):
    made.history(image, ("big", 5, GONE))
    made.transcript(image, [prompt("big" + " " * (2 << 20))], GONE)
    out = tmp_path_factory.mktemp("out")
    support.run("collect", "-q", "-r", image, "-o", out, "--max-file-size", "1")
    assert verdicts(next(out.glob("*.tar.gz"))) == [(GONE, "transcript_missing")]


def test_only_a_recent_deletion_is_a_finding(image, tmp_path_factory):
    made.history(image, ("old", -45 * DAY, "expired"), ("new", -60, GONE))
    out = tmp_path_factory.mktemp("out")
    support.run("report", image, "-o", out, "--jobs", "1")
    findings = support.read_jsonl(out / "findings.jsonl")
    assert [(finding["category"], finding["session_id"]) for finding in findings] == [("anti_forensics", GONE)]
