"""Project discovery: each source, and what counts as a reference."""

import json
import os
import struct

import pytest
from doubleagent.core import catalog
from doubleagent.core.discovery import projects, references
from doubleagent.core.fs import os_files
from doubleagent.core.fs.root import Root

import support
from project_sources import APP, EDITOR, ROLLOUT, SOURCES, URL

DATABASES = [
    (".local/share/zed/threads/threads.db", "threads", "folder_paths", "relative\n" + APP),
    (".local/share/goose/sessions/sessions.db", "sessions", "working_dir", APP),
    (".local/share/opencode/opencode.db", "session", "directory", APP),
    (".local/share/kilo/kilo.db", "project", "worktree", APP),
    (".local/share/kiro-cli/data.sqlite3", "conversations_v2", "key", APP),
    (".hermes/profiles/p/state.db", "sessions", "cwd", APP),
    (".hermes/projects.db", "project_folders", "path", APP),
    (".openclaw/state/openclaw.sqlite", "projects", "repo_root", APP),
    (".tabby/ee/db.sqlite", "repositories", "git_url", URL),
    (".copilot/data.db", "workspace_checkout_bindings", "checkout_path", APP),
    (".config/pydantic-clai2/sessions.db", "conversations", "metadata", {"title": "/etc", "workspace": APP}),
    (".gemini/antigravity/conversation_summaries.db", "conversation_summaries", "workspace_uris", [URL]),
]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home/ann").mkdir(parents=True)
    return tmp_path / "home/ann"


def discover(home, problems=None, **options):
    said = [] if problems is None else problems
    root = Root(str(home.parent.parent))
    found = projects.discover(
        root.local("/home/ann"), "/home/ann", root, catalog.load(), problem=lambda *p: said.append(p), **options
    )
    found = list(found)
    assert problems is not None or said == []
    return found


def rollout(home, *directories, name=".codex/" + ROLLOUT):
    support.write_jsonl(home / name, [{"payload": {"cwd": directory}} for directory in directories])


def stored_zstd(data, last=True):
    """A frame of one uncompressed block."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + struct.pack("<I", len(data) << 3 | last)[:3] + data


@pytest.mark.parametrize("path", SOURCES)
def test_each_source_names_its_project(home, path):
    support.write(home / path, SOURCES[path])
    assert discover(home) == [APP]


@pytest.mark.parametrize("path, table, column, value", DATABASES, ids=[row[0] for row in DATABASES])
def test_a_database_is_a_source_only_when_deep(home, temp_root, path, table, column, value):
    support.write_db(home / path, f"CREATE TABLE {table}({column})", **{table: [{column: None}, {column: value}]})
    assert discover(home) == []
    assert discover(home, deep=True) == [APP]
    assert os.listdir(str(temp_root)) == []


def test_one_row_of_an_editors_state_is_read(home):
    rows = [
        {"key": "PearAI.pearai-roo-cline", "value": {"taskHistory": [{"workspace": APP}]}},
        {"key": "other", "value": {"workspace": "/etc"}},
    ]
    database = home / ".config/PearAI/User/globalStorage/state.vscdb"
    support.write_db(database, "CREATE TABLE ItemTable(key TEXT UNIQUE, value BLOB)", ItemTable=rows)
    assert discover(home, deep=True) == [APP]


def test_a_broken_database_is_reported_and_costs_only_itself(home):
    support.write(home / ".hermes/state.db", "not a database" * 20)
    rollout(home, APP)
    problems = []
    assert discover(home, problems, deep=True) == [APP]
    assert [path for path, _ in problems] == ["/home/ann/.hermes/state.db"]


@pytest.mark.parametrize("whole", [True, False])
def test_a_compressed_rollout_is_a_source_when_deep_even_if_cut(home, whole):
    support.write(home / ".codex/archived_sessions/r.jsonl.zst", stored_zstd(b'{"cwd":"/srv/app"}\n', last=whole))
    problems = []
    assert discover(home) == []
    assert discover(home, problems, deep=True) == [APP]
    assert len(problems) == (not whole)


def test_headless_claude_and_early_codex_are_sources_when_deep(home):
    support.write_jsonl(home / ".claude/projects/-a/s.jsonl", [{"type": "queue-operation"}, {"cwd": "/a"}])
    support.write_jsonl(home / ".codex" / ROLLOUT, [{"text": "<environment_context>\n<cwd>C:\\b</cwd>"}])
    assert discover(home) == []
    assert discover(home, deep=True) == ["/a", "C:\\b"]


def test_an_agents_own_directories_are_skipped(home):
    own = ["/home/ann/Documents/Codex/d/s", "/home/ann/.codex/worktrees/w", "c:\\HOME\\ann\\.codex\\worktrees\\w"]
    rollout(home, *own, "/home/ann/Documents/Codex2")
    rollout(home, "/home/ann/.openinterpreter/worktrees/w", name=".openinterpreter/" + ROLLOUT)
    assert discover(home) == ["/home/ann/Documents/Codex2"]


def test_a_copilot_session_counts_only_with_events_and_outside_its_own_folder(home):
    for name, cwd, used in [("a", "/srv/my app", True), ("b", "/opt/pool", False), ("c", "/home/ann/.copilot/c", True)]:
        support.write(home / ".copilot/session-state" / name / "workspace.yaml", f"id: 1\r\ncwd: {cwd}\r\nname: x")
        if used:
            support.write(home / ".copilot/session-state" / name / "events.jsonl")
    assert discover(home) == ["/srv/my app"]


@pytest.mark.parametrize(
    "recorded, expected",
    [
        ("C:\\Users\\ann\\new app", ["C:\\Users\\ann\\new app"]),
        ("\\\\?\\C:\\app", ["C:\\app"]),
        ("file:///c%3A/my%20app", ["c:/my app"]),
        ("file:///C:/app", ["C:/app"]),
        ("file://localhost/srv/caf%C3%A9", ["/srv/caf\u00e9"]),
        ('/srv/"q" \U0001f600 100%41', ['/srv/"q" \U0001f600 100%41']),
        ("file://server/share", []),
        ("\\\\server\\share", []),
        ("vscode-remote://ssh-remote%2Bbox/srv/app", []),
        ("srv/app", []),
        ("~/app", []),
        (None, []),
    ],
)
@pytest.mark.parametrize("escaped", [True, False])
def test_forms_of_a_reference(home, recorded, expected, escaped):
    support.write(
        home / EDITOR / "workspaceStorage/h/workspace.json", json.dumps({"folder": recorded}, ensure_ascii=escaped)
    )
    assert discover(home) == expected


def test_a_windows_home_ignores_case_on_any_disk(tmp_path):
    support.write(tmp_path / "users/Al/.Claude/history.jsonl", {"project": APP})
    root = Root(str(tmp_path))
    assert list(projects.discover(root.local("/users/Al"), "/users/Al", root, catalog.load())) == [APP]


def test_a_tilde_is_the_home_when_deep(home):
    support.write(home / ".nanobot/config.json", {"workspace": "~/bot"})
    assert discover(home, deep=True) == ["/home/ann/bot"]


def test_text_that_only_quotes_a_key_names_nothing(home):
    text = '{"project":"/etc"} and {project: "/etc"}\nproject: /etc\n'
    support.write_jsonl(home / ".claude/history.jsonl", [{"display": text, "subproject": "/etc"}])
    support.write(home / ".claude.json", {"history": [{"display": '"/etc": 1'}]})
    assert discover(home) == []


def test_damage_and_utf16_cost_nothing(home):
    support.write(
        home / ".claude/history.jsonl", b'\0\0{"project":"/a"}\n{"proj\xff{"project":"\\/b"}\n{"project":"/cu'
    )
    support.write(home / ".gemini/projects.json", '{"projects": {"/c": "c"}}'.encode("utf-16"))
    assert discover(home) == ["/a", "/b", "/c"]


def test_an_index_is_read_to_its_end_but_a_transcript_only_at_its_head(home):
    many = [f"/srv/{number:05}/{'x' * 90}" for number in range(9000)]
    support.write_jsonl(home / ".claude/history.jsonl", [{"project": path} for path in many])
    lines = [{"cwd": "/a"}, {"text": "x" * references.HEAD, "cwd": "/b"}, {"cwd": "/late"}]
    support.write_jsonl(home / ".codex" / ROLLOUT, lines)
    assert discover(home) == [*many, "/a", "/b"]


def test_too_many_projects_are_reported(home, monkeypatch):
    monkeypatch.setattr(projects, "MOST_PROJECTS", 2)
    rollout(home, "/a", "/b", "/a", "/c")
    problems = []
    assert discover(home, problems) == ["/a", "/b"]
    assert "more than 2 projects" in problems[0][1]


def test_running_out_of_time_between_files_is_reported(home):
    for name in "ab":
        rollout(home, "/" + name, name=f".codex/sessions/{name}.jsonl")
    problems = []
    assert discover(home, problems, is_late=iter([False, True]).__next__) == ["/a"]
    assert "time ran out" in problems[0][1]


def test_without_secrets_no_credential_file_is_opened(home, monkeypatch):
    secret = [".claude.json", ".openclaw/openclaw.json", ".clawdbot/clawdbot.json", ".nanobot-b/config.json"]
    for path in [*secret, ".tabby/config.toml"]:
        support.write(home / path, SOURCES[path])
    monkeypatch.setattr(os_files, "open_evidence", pytest.fail)
    assert discover(home, read_secrets=False) == []


@pytest.mark.posix("symbolic links and a FIFO")
def test_a_fifo_and_a_link_out_of_the_home_are_not_read(home, tmp_path_factory):
    outside = support.write(tmp_path_factory.mktemp("outside") / "projects.json", {"/outside": 1})
    support.write(home / "../bob/.claude.json", {"/bobs": 1})
    (home / ".claude").mkdir()
    os.mkfifo(str(home / ".claude/history.jsonl"))
    (home / ".gemini").symlink_to(outside.parent)
    (home / ".claude.json").symlink_to("../bob/.claude.json")
    assert discover(home, deep=True) == []


@pytest.mark.posix("a symbolic link on disk")
def test_a_dotfiles_link_is_read_as_its_target(home):
    support.write(home / "dotfiles/claude/history.jsonl", {"project": APP})
    (home / ".claude").symlink_to("/home/ann/dotfiles/claude")
    assert discover(home) == [APP]


def test_a_moved_home_is_a_source_when_deep(home, tmp_path):
    support.write(home / ".zshrc", "export CODEX_HOME=/data/cx\n")
    rollout(tmp_path, "/data/cx/worktrees/w", APP, name="data/cx/" + ROLLOUT)
    assert discover(home) == []
    assert discover(home, deep=True) == [APP]


def test_only_an_existing_directory_is_located(tmp_path):
    support.write(tmp_path / "srv/app/file")
    root = Root(str(tmp_path))
    for reference in (APP, "c:/SRV/app", "/../../srv/app/"):
        assert root.directory(reference) == root.local(APP)
    for reference in ("/srv/gone", "/srv/app/file", "srv/app", "/srv/\0", str(tmp_path / "srv/app")):
        assert root.directory(reference) is None
