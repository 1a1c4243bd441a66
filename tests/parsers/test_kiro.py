from fixtures import kiro
from parsed import timeline_of
from tool_runs import runs

import support

timeline = timeline_of(kiro.build)


def test_the_cli_log(timeline):
    assert runs(timeline, session_id="cli", actor="agent") == [
        ("shell", "false", "error", 1, ""),
        ("write", "a", "denied", None, "person"),
        ("mcp", "docs/find", "ok", None, ""),
    ]
    spoken = [row for row in timeline.where(session_id="cli") if row["turn_type"] in ("user", "assistant")]
    assert [(row["text"], row["time_basis"]) for row in spoken] == [
        ("tidy", "record"),
        ("All done.", "session"),
        ("tidy", "record"),
    ]
    assert timeline.one(target="whoami")["actor"] == "person"
    assert timeline.pick("session_id", target="transcript_deleted") == [("gone",)]


def test_the_database(timeline):
    assert runs(timeline, session_id="q") == [("shell", "aws s3 list-buckets", "denied", None, "person")]
    assert sorted(timeline.pick("text", "recovered", turn_type="user", user="carol")) == [
        ("buckets\nplease", ""),
        ("compacted away", "secondary"),
        ("early", ""),
        ("not that", ""),
    ]
    assert timeline.one("please")["timestamp_utc"] == "2026-09-21T15:00:00.000Z"


def test_the_current_ide(timeline):
    assert runs(timeline, session_id="sess_1") == [
        ("shell", "make", "", None, ""),
        ("shell", "del x", "denied", None, "person"),
    ]
    assert timeline.one("run it")["project_path"] == "c:\\app"
    assert timeline.where(turn_type="thinking") == []


def test_the_older_ide(timeline):
    assert runs(timeline, session_id="old") == [("shell", "pytest", "error", 1, "")]
    assert timeline.pick("turn_type", "project_path", session_id="old") == [
        (kind, "c:\\old") for kind in ("user", "tool_use", "tool_result", "assistant")
    ]
    assert timeline.pick("text", session_id="chat0") == [("one",), ("1",), ("two",), ("2",)]


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert sorted(timeline.pick("action", "target", session_id="")) == [
        ("hook", "git status"),
        ("hook", "make lint"),
        ("mcp_server", "docs-server"),
        ("permission", "shell"),
    ]


def test_the_database_names_the_server_of_an_mcp_tool(tmp_path):
    offered = {"native___": "fs_read", "docs": "find"}
    tools = {server: [{"ToolSpecification": {"name": name}}] for server, name in offered.items()}
    uses = [{"id": name, "name": name, "orig_name": name, "args": {"path": "a"}} for name in offered.values()]
    value = {"tools": tools, "history": [{"assistant": {"ToolUse": {"tool_uses": uses}}}]}
    path = tmp_path / "home/alice/.local/share/amazon-q/data.sqlite3"
    support.write_db(path, kiro.SCHEMA, conversations=[{"key": "/srv", "value": value}])
    assert support.Timeline(tmp_path).pick("action", "target") == [("read", "a"), ("mcp", "docs/find")]
