"""The detect command: its output, its errors and problems, and its exit codes."""

import json
import os
import subprocess
import sys

import pytest
from input_kit import HISTORY, collection, detect, make_tar, make_tree, names_project, row, said, snapshot

import support

IMAGE = {
    "etc/hostname": "web01\n",
    "etc/timezone": "UTC\n",
    HISTORY: names_project("/srv/app"),
    "home/bob/.codex/history.jsonl": "x" * 2048,
    "srv/app/CLAUDE.md": "abc",
    "srv/app/.git/HEAD": "ref: refs/heads/main\n",
    "srv/app/.git/config": '[remote "origin"]\nurl = https://git.example.test/app.git\n',
}
DENIED = "permission denied"


@pytest.fixture
def folder():
    with support.public_folder() as public:
        yield public


def lock(path, mode=0):
    path.chmod(mode)
    return path


def test_text(tmp_path):
    result = support.run("detect", make_tree(tmp_path, IMAGE), "--files")
    assert (result.code, result.err) == (0, "")
    assert result.out.splitlines() == [
        f"input: {tmp_path}",
        "kind:  loose (users and projects are inferred)",
        "host:  web01",
        "",
        "USER   HOME         AGENT        FILES     SIZE  PARSER",
        "alice  /home/alice  claude-code      1     72 B  yes",
        "bob    /home/bob    codex-cli        1  2.0 KiB  yes",
        "",
        "PROJECT   USERS  AGENTS       HEAD  REMOTES",
        "/srv/app  alice  claude-code  main  https://git.example.test/app.git",
        "",
        "USER   AGENT        FILE",
        "alice  claude-code  /home/alice/.claude/history.jsonl",
        "bob    codex-cli    /home/bob/.codex/history.jsonl",
        "alice  project      /srv/app/.git/HEAD",
        "alice  project      /srv/app/.git/config",
        "alice  claude-code  /srv/app/CLAUDE.md",
        "",
        "note: time zone UTC, from etc/timezone",
    ]


def test_json(tmp_path):
    found = json.loads(support.run("detect", make_tree(tmp_path, IMAGE), "--json").out)
    assert list(found) == ["input", "kind", "host", "notes", "homes", "projects", "problems", "gaps"]
    assert found["homes"][1] == {
        "user": "bob",
        "home": "/home/bob",
        "kind": "home",
        "inferred": True,
        "agents": [{"agent": "codex-cli", "files": 1, "bytes": 2048, "parser": True, "nothing_to_parse": ""}],
    }
    assert set(found["projects"][0]) == {
        "path",
        "users",
        "inferred",
        "agents",
        "shared_files",
        "shared_bytes",
        "remotes",
        "head",
    }


def test_nothing_found(tmp_path):
    result = support.run("detect", make_tree(tmp_path, {"home/alice/notes.txt": "", "srv/app/AGENTS.md": ""}))
    assert (result.code, result.out.splitlines()[-1]) == (1, "no agent artifacts found")
    assert support.run("detect", tmp_path, "--json").code == 0


def test_an_agent_without_a_parser_is_detected_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr("doubleagent.core.timeline.plugins.Plugins.describe", lambda *_: (False, "It keeps no chats."))
    result = support.run("detect", make_tree(tmp_path, {HISTORY: ""}))
    assert (result.code, result.out.splitlines()[-1].endswith("0 B  no: It keeps no chats.")) == (0, True)


def test_files_that_another_program_writes_prove_no_use(tmp_path):
    logs = {f"home/{user}/.copilot/logs/process-1-2.log": "" for user in ("alice", "bob")}
    found = detect(make_tree(tmp_path, {**logs, "home/bob/.copilot/session-state/s/events.jsonl": ""}))
    assert len(found["notes"]) == 1 and said(found["notes"], "copilot-cli may never", "/home/alice", "VS Code")


def test_an_agent_seen_only_in_a_project_is_remarked(tmp_path):
    found = detect(make_tree(tmp_path, {"home/alice/clone/CLAUDE.md": ""}))
    assert said(found["notes"], "found only in projects", "claude-code")


def test_hostile_names_cannot_reach_the_terminal(tmp_path):
    name = "home/e\x1b[2J\nproblem: forged\u202e\x9b\udcff/.codex/a"
    path = make_tar(tmp_path, {name: ""})
    text, document = support.run("detect", path, "--files").out, support.run("detect", path, "--files", "--json").out
    assert not set("\x1b\u202e\x9b") & set(text + document) and "\nproblem:" not in text
    assert json.loads(document)["files"][0]["path"] == "/" + name


@pytest.mark.posix("locales and tar")
def test_the_result_does_not_depend_on_the_locale(tmp_path):
    files = {"home/zoë/.claude/history.jsonl": names_project("/srv/café"), "srv/café/CLAUDE.md": ""}
    packed = make_tar(tmp_path, files)
    with open(str(packed), "rb") as source:
        (tmp_path / "tree").mkdir()
        subprocess.check_call([support.need("tar"), "-xz"], stdin=source, cwd=str(tmp_path / "tree"))
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for path in (packed, tmp_path / "tree"):
        found = json.loads(support.spawn("detect", path, "--json", "--files", env=ascii_only).out)
        assert [(file["user"], file["path"]) for file in found["files"]] == [("zoë", "/" + name) for name in files]


def test_evidence_is_not_changed(tmp_path, temp_root):
    top = make_tree(tmp_path, IMAGE)
    support.write_db(top / "home/bob/.local/share/opencode/opencode.db", "PRAGMA journal_mode=WAL; CREATE TABLE t(x);")
    before = snapshot(top)
    # Only Linux can spare access times, and SQLite opens its files for itself.
    watched = list(before) if sys.platform == "linux" else []
    watched = [path for path in watched if not path.endswith(".db")]
    for path in watched:
        os.utime(path, ns=(10**9, before[path][0]))
    assert support.run("detect", top).code == 0
    assert [path for path in watched if os.lstat(path).st_atime != 1] == []
    assert {path: facts[::2] for path, facts in snapshot(top).items()} == {
        path: facts[::2] for path, facts in before.items()
    }
    assert list(temp_root.iterdir()) == []


@pytest.mark.parametrize("command", [["detect"], ["detect", "--json"], ["timeline", "-o", "out"]])
def test_a_missing_input(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert support.run(*command, "gone") == (2, "", "error: gone: no such file or directory\n")


@pytest.mark.posix("a FIFO")
def test_a_fifo_as_the_input(tmp_path):
    os.mkfifo(str(tmp_path / "pipe"))
    assert support.run("detect", tmp_path / "pipe") == (2, "", f"error: {tmp_path}/pipe: not a regular file\n")


@pytest.mark.posix("a symbolic link on disk")
def test_a_link_that_the_analyst_gives_is_followed(tmp_path):
    for name, target in (("a", make_tree(tmp_path / "image", IMAGE)), ("b", make_tar(tmp_path, IMAGE))):
        (tmp_path / name).symlink_to(target)
        assert len(detect(tmp_path / name)["files"]) == 5


def test_inputs_that_cannot_be_opened(folder):
    def error(*argv):
        result = support.run_unprivileged(folder, "detect", *argv)
        assert (result.code, result.out) == (2, "")
        return result.err

    image = make_tree(folder / "closed/image", IMAGE)
    lock(folder / "closed")
    assert error(image) == f"error: {image}: {DENIED}\n"
    for mode in (0o111, 0o444):
        image = lock(make_tree(folder / f"image{mode}", IMAGE), mode)
        assert error(image) == f"error: {image}: {DENIED}\n"
    packed, work = make_tar(folder, IMAGE), lock(make_tree(folder / "work", {}), 0o555)
    assert error(packed, "--work-dir", work) == f"error: {work}: {DENIED}\n"
    assert error(lock(packed)) == f"error: {packed}: {DENIED}\n"
    manifest = lock(make_tree(folder / "collected", collection([row("/" + HISTORY)])) / "manifest.jsonl")
    assert error(manifest.parent) == f"error: {manifest}: {DENIED}\n"


@pytest.mark.posix("a limit on file size")
def test_a_member_that_cannot_be_written(tmp_path, temp_root):
    import resource
    import signal

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = support.spawn("detect", make_tar(tmp_path, {HISTORY: "x" * 5000}), preexec_fn=limit)
    assert result.code == 2 and result.err.startswith("error: ") and result.err.endswith(f"{HISTORY}: file too large\n")
    assert list(temp_root.iterdir()) == []


def test_what_cannot_be_read_in_a_tree_is_a_problem_once(folder):
    closed = ["home/alice/.claude/projects", "home/carol", "opt/private", "var/lib/docker"]
    image = make_tree(folder / "image", {**IMAGE, **{f"{name}/.codex/a": "" for name in closed}})
    for name in (*closed, "srv/app/.git/HEAD"):
        lock(image / name)
    result = support.run_unprivileged(folder, "detect", image, "--json", "--files")
    found = json.loads(result.out)
    expected = [f"{image}/{name}: {DENIED}" for name in closed] + [f"/srv/app/.git/HEAD: {DENIED}"]
    assert sorted(found["problems"]) == sorted(expected)
    assert (len(found["files"]), found["projects"][0]["remotes"]) == (5, [])
    result = support.run_unprivileged(folder, "detect", image)
    assert result.code == 0
    assert [line.partition(":")[0] for line in result.out.splitlines()[-10:]] == ["note"] + ["problem"] * 5 + [
        "gap"
    ] * 4


def test_what_cannot_be_read_in_a_collection(folder):
    rows = [row("/" + HISTORY), row("/home/alice/.claude/closed/a")]
    top = make_tree(folder / "collected", collection(rows))
    for name in ("collection.json", "fs/home/alice/.claude/closed", "fs/" + HISTORY):
        lock(top / name)
    found = json.loads(support.run_unprivileged(folder, "detect", top, "--json").out)
    assert found["notes"] == [f"collection.json unreadable: {DENIED}"]
    assert found["problems"] == [f"/home/alice/.claude/closed/a: {DENIED}"]


def test_an_unreadable_sidecar(folder):
    sidecar = lock(support.write(f"{make_tar(folder, {HISTORY: ''})}.sha256"))
    found = json.loads(support.run_unprivileged(folder, "detect", sidecar.with_suffix(""), "--json").out)
    assert (found["notes"], found["problems"]) == ([f"WARNING archive sha256 not checked: {sidecar}: {DENIED}"], [])
