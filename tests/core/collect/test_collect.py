"""What a collection takes, and what it says about the rest."""

import hashlib
import os
import re
import socket
import stat
import subprocess
from pathlib import Path

import pytest
from doubleagent.core.collect import archiver
from doubleagent.core.discovery import walk

import support
from collecting import TRANSCRIPT, collect, history, image

ALICE = "/home/alice/"
VOLUMES = "var/lib/docker/volumes/"
MIB = 1 << 20


def home(tmp_path, files, **others):
    """An image in which alice has these files."""
    return image(tmp_path / "image", {ALICE[1:] + name: content for name, content in files.items()}, **others)


def test_the_outputs_and_a_row(tmp_path):
    root = image(home(tmp_path, {"notes.txt": "x"}), {"etc/hostname": "web/01\n", "etc/timezone": "Asia/Kolkata\n"})
    file = support.write(root / "home/alice" / TRANSCRIPT, "hello")
    file.chmod(0o640)
    os.utime(str(file), (1600000000, 1700000000))
    done = collect(root)
    assert re.fullmatch(r"web_01_\d{8}T\d{6}Z_agent-artifacts\.tar\.gz", done.archive.name)
    beside = {str(path)[len(done.stem) :]: path for path in done.archive.parent.iterdir()}
    assert set(beside) == {".tar.gz", ".tar.gz.sha256", ".manifest.jsonl", ".collection.json", ".log"}
    assert beside[".manifest.jsonl"].read_bytes() == done.members["manifest.jsonl"]
    digest = hashlib.sha256(done.archive.read_bytes()).hexdigest()
    assert beside[".tar.gz.sha256"].read_bytes() == f"{digest}  {done.archive.name}\n".encode()
    (row,) = done.rows.values()
    assert row.pop("btime") <= file.stat().st_ctime
    assert row.pop("atime") >= 1600000000
    assert row == {
        "user": "alice",
        "home": "/home/alice",
        "agent": "claude-code",
        "path": ALICE + TRANSCRIPT,
        "archive_path": "fs" + ALICE + TRANSCRIPT,
        "type": "file",
        "size": 5,
        "mtime": 1700000000,
        "ctime": 0 if support.WINDOWS else int(file.stat().st_ctime),
        "uid": file.stat().st_uid,
        "gid": file.stat().st_gid,
        "mode": "" if support.WINDOWS else "640",
        "sha256": hashlib.sha256(b"hello").hexdigest(),
        "secret": False,
        "status": "collected",
        "target": "",
        "error": "",
    }
    summary = done.summary
    assert (summary["hostname"], summary["mode"], summary["root"]) == ("web/01", "image", str(root))
    assert (summary["users"], summary["homes"]) == (["alice"], ["/home/alice"])
    assert (summary["counts"]["collected"], summary["counts"]["collected_bytes"]) == (1, 5)
    assert summary["timezone"]["name"] == "Asia/Kolkata"


@pytest.mark.posix("an access time that can be set and spared")
def test_the_access_time_is_recorded_and_left_as_it_was(tmp_path):
    file = support.write(tmp_path / "home/alice" / TRANSCRIPT, "hello")
    os.utime(str(file), (1600000000, 1700000000))
    assert collect(tmp_path).rows[ALICE + TRANSCRIPT]["atime"] == file.stat().st_atime == 1600000000


@pytest.mark.posix("sha256sum")
def test_sha256sum_accepts_the_sidecar(tmp_path):
    done = collect(home(tmp_path, {TRANSCRIPT: "hello"}))
    subprocess.run(
        [support.need("sha256sum"), "-c", done.stem + ".tar.gz.sha256"], cwd=str(done.archive.parent), check=True
    )


@pytest.mark.posix("permission bits")
def test_the_outputs_and_the_kept_copy_are_private(tmp_path):
    folder = collect(home(tmp_path, {TRANSCRIPT: "hello"}), "-k").archive.parent
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in folder.rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_an_image_without_a_name_says_whose_name_it_got(tmp_path):
    summary = collect(home(tmp_path, {TRANSCRIPT: ""})).summary
    assert (summary["hostname"].lower(), summary["hostname_source"]) == (socket.gethostname().lower(), "collector")
    assert "no host name of its own" in summary["notes"][0]


def test_list_prints_the_catalog():
    assert support.run("collect", "--list").out.encode() == (support.ROOT / "catalog.txt").read_bytes()


def test_exclusions_are_recorded_with_their_size(tmp_path):
    root = home(tmp_path, {".claude/worktrees/a/.credentials.json": "123", ".claude/worktrees/b": "4567"})
    done = collect(root)
    assert list(done.rows) == [ALICE + ".claude/worktrees"]
    assert done.pick(ALICE + ".claude/worktrees", "status", "type", "size") == ("skipped_excluded", "dir", 7)
    assert list(collect(root, "--full").statuses.values()) == ["collected"] * 2


def test_credentials_are_flagged_or_left_out(tmp_path):
    root, path = home(tmp_path, {".codex/auth.json": "token", TRANSCRIPT: ""}), ALICE + ".codex/auth.json"
    assert collect(root).pick(path, "status", "secret") == ("collected", True)
    done = collect(root, "--no-secrets")
    assert done.pick(path, "status", "secret", "sha256", "archive_path") == ("skipped_secret", True, "", "")
    assert done.statuses[ALICE + TRANSCRIPT] == "collected"


def test_the_size_limit_and_its_warning(tmp_path):
    sizes = {".claude/at.bin": MIB, ".claude/over.bin": MIB + 1, TRANSCRIPT: MIB + 1}
    root = home(tmp_path, {name: bytes(size) for name, size in sizes.items()})
    done = collect(root, "-q", "--max-file-size", 1)
    assert [done.statuses[ALICE + name] for name in sizes] == ["collected", "skipped_size", "skipped_size"]
    warning, *gaps = done.err.splitlines()
    assert [line.split()[:2] for line in gaps] == [["gap:", ALICE + name] for name in list(sizes)[1:]]
    assert warning.startswith("WARNING") and TRANSCRIPT in warning and "--max-file-size 0" in warning
    assert warning in done.summary["notes"]
    assert set(collect(root, "--max-file-size", 0).statuses.values()) == {"collected"}


@pytest.mark.parametrize("large", ["", "-wal"])
def test_a_database_and_its_sidecars_are_skipped_together_for_size(tmp_path, large):
    files = {".codex/state_5.sqlite" + end: bytes(2 * MIB if end == large else 9) for end in ("", "-wal", "-shm")}
    assert list(collect(home(tmp_path, files), "--max-file-size", 1).statuses.values()) == ["skipped_size"] * 3


def test_a_secret_database_takes_its_sidecars_and_warns_of_its_chats(tmp_path):
    root = home(tmp_path, {".local/share/opencode/opencode.db" + end: "x" for end in ("", "-journal", "-wal")})
    done = collect(root, "-q", "--no-secrets")
    assert list(done.statuses.values()) == ["skipped_secret"] * 3
    assert "opencode.db, and with it any conversations" in done.err


@pytest.mark.posix("a symbolic link and a FIFO")
def test_links_and_special_files_are_recorded_and_never_opened(tmp_path):
    root = home(tmp_path, {".claude/debug/latest": "-> /etc/passwd"}, passwd={"alice": "/home/alice"})
    os.mkfifo(str(root / "home/alice/.claude/pipe"))
    done = collect(root)
    assert done.pick(ALICE + ".claude/debug/latest", "status", "type", "target") == (
        "symlink",
        "symlink",
        "/etc/passwd",
    )
    assert done.pick(ALICE + ".claude/pipe", "status", "type") == ("skipped_special", "fifo")
    assert done.summary["counts"]["collected"] == 0


@pytest.mark.posix("a symbolic link on disk")
def test_dotfiles(tmp_path):
    files = {".claude": "-> dot/claude", "dot/claude/.credentials.json": "", ".codex": "-> /data/codex"}
    done = collect(image(home(tmp_path, files), {"data/codex/history.jsonl": ""}))
    assert done.statuses == {
        ALICE + ".claude": "symlink",
        ALICE + ".codex": "symlink",
        ALICE + ".claude/.credentials.json": "collected",
    }
    assert done.rows[ALICE + ".claude/.credentials.json"]["secret"]
    assert "/home/alice/.codex is a link to /data/codex, which is not followed" in done.summary["notes"]


def test_a_disk_that_ignores_case(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "ignores_case", lambda root, directory: True)
    done = collect(home(tmp_path, {".config/goose/a.log": "", ".Codex/Auth.json": ""}), "--no-secrets")
    assert done.statuses == {ALICE + ".Codex/Auth.json": "skipped_secret", ALICE + ".config/goose/a.log": "collected"}
    assert done.log.count("(case-insensitive filesystem), collected there\n") == 1


def test_users(tmp_path):
    root = image(tmp_path / "image", {f"home/{user}/{TRANSCRIPT}": "" for user in ("a", "b", "c")})
    done = collect(root, "-q", "-u", "a,typo", "-u", "c")
    assert [row["user"] for row in done.rows.values()] == ["a", "c"]
    assert done.err == "WARNING: -u typo: no home was found for this user\n"


def test_projects_and_their_git_metadata(tmp_path):
    git = ["config", "HEAD", "logs/HEAD", "objects/ab/cd", "hooks/pre-push", "worktrees/w/HEAD", "worktrees/w/index"]
    files = {f"srv/app/.git/{name}": "" for name in git}
    files.update(dict.fromkeys(["srv/app/CLAUDE.md", "srv/app/main.py", "srv/win/AGENTS.md", "home/bob/CLAUDE.md"], ""))
    files["home/alice/.claude/history.jsonl"] = history("/srv/app", "srv/win", "/srv/gone", "/home/bob")
    files["home/bob/.claude/history.jsonl"] = history("/srv/app/", "C:\\srv\\win")
    root = image(tmp_path / "image", files)
    done = collect(root, "--no-secrets")
    assert done.summary["projects"] == ["/srv/app", "/srv/win"]
    assert {path: done.pick(path, "user", "home", "agent", "status") for path in done.rows if "/srv/" in path} == {
        **{f"/srv/app/.git/{name}": ("alice", "/srv/app", "project", "collected") for name in (*git[:3], git[5])},
        "/srv/app/.git/worktrees/w/index": ("alice", "/srv/app", "project", "skipped_excluded"),
        "/srv/app/CLAUDE.md": ("alice", "/srv/app", "claude-code", "collected"),
        "/srv/win/AGENTS.md": ("bob", "/srv/win", "project", "collected"),
    }
    assert collect(root, "--no-projects").summary["projects"] == []


@pytest.mark.parametrize(
    "app", ["image/srv/app", pytest.param("mount/link", marks=pytest.mark.posix("symbolic links"))]
)
def test_a_given_project_belongs_to_the_home_around_it(tmp_path, app):
    root = image(home(tmp_path, {"code/AGENTS.md": ""}), {"srv/app/AGENTS.md": ""})
    if app == "mount/link":
        (tmp_path / "mount").symlink_to(image(root, {"link": "-> /srv/app"}))
    done = collect(root, "--no-projects", "-p", root / "home/alice/code", "-p", tmp_path / app)
    assert {path: row["user"] for path, row in done.rows.items()} == {
        ALICE + "code/AGENTS.md": "alice",
        "/srv/app/AGENTS.md": "",
    }


def test_a_project_inside_an_agents_folder_is_taken_once(tmp_path):
    files = {"Claude/app/.aider.chat.history.md": "", "Claude/app/AGENTS.md": ""}
    done = collect(home(tmp_path, {**files, ".claude/history.jsonl": history(ALICE + "Claude/app")}))
    assert len(done.order) == 3
    assert [done.pick(ALICE + name, "agent", "home") for name in files] == [
        ("aider", ALICE + "Claude/app"),
        ("claude-desktop", "/home/alice"),
    ]


def test_volumes(tmp_path):
    rootless = "home/alice/.local/share/containers/storage/volumes/"
    names = [VOLUMES + "my_hermes/_data/state.db", VOLUMES + "my_hermes/_data/models/big", VOLUMES + "metadata.db"]
    names += [VOLUMES + "postgres/_data/base", rootless + "ollama/_data/history"]
    root = image(tmp_path / "image", {**dict.fromkeys(names, "x"), "home/alice/.docker/desktop/vms": None})
    done = collect(root)
    assert {path[1:]: done.pick(path, "user", "agent", "status", "type") for path in done.rows} == {
        names[0]: ("docker", "hermes", "collected", "file"),
        VOLUMES + "my_hermes/_data/models": ("docker", "hermes", "skipped_excluded", "dir"),
        VOLUMES + "postgres/_data": ("docker", "", "skipped_unmatched_volume", "dir"),
        names[4]: ("docker", "ollama", "collected", "file"),
    }
    assert done.summary["docker"] == {
        "volumes_found": 3,
        "volumes_collected": 2,
        "unreadable": 0,
        "docker_desktop": True,
    }
    assert collect(root, "--no-docker").rows == {}


def test_deep_rows_say_what_they_stand_for(tmp_path):
    files = {
        "home/alice/.bashrc": "export CODEX_HOME=/data/codex\n",
        "home/bob/.bashrc": "export CLAUDE_CONFIG_DIR=/home/alice/.gemini\nexport CODEX_HOME=/data/bob\n",
        **dict.fromkeys(["data/codex/auth.json", "data/bob/history.jsonl", "home/alice/.gemini/GEMINI.md"], ""),
        "etc/claude-code/managed-settings.json": "{}",
    }
    root = image(tmp_path / "image", files)
    assert list(collect(root).rows) == [ALICE + ".gemini/GEMINI.md"]
    done = collect(root, "--deep")
    keys = ("user", "agent", "base_kind", "relative", "secret")
    assert done.pick("/data/codex/auth.json", *keys) == ("alice", "codex-cli", "system", ".codex/auth.json", True)
    assert done.pick(ALICE + ".gemini/GEMINI.md", "user", "agent") == ("alice", "gemini-cli")
    assert "relative" not in done.rows[ALICE + ".gemini/GEMINI.md"]
    only_bob = {"/data/bob/history.jsonl", "/etc/claude-code/managed-settings.json"}
    assert set(collect(root, "--deep", "-u", "bob").rows) == only_bob


def test_a_moved_database_brings_its_sidecar(tmp_path):
    files = {"home/alice/.zshrc": "export OPENCODE_DB=/data/x.db\n", "data/x.db": "", "data/x.db-wal": ""}
    assert {
        path: row["relative"] for path, row in collect(image(tmp_path / "image", files), "--deep").rows.items()
    } == {
        "/data/x.db": ".local/share/opencode/opencode.db",
        "/data/x.db-wal": ".local/share/opencode/opencode.db-wal",
    }


def test_deep_finds_a_project_that_nothing_names(tmp_path):
    root = home(tmp_path, {"code/.aider.chat.history.md": ""})
    assert collect(root).rows == {}
    assert collect(root, "--deep").pick(ALICE + "code/.aider.chat.history.md", "user", "agent") == ("alice", "aider")


@pytest.mark.parametrize("bobs", [".claude", pytest.param("dot", marks=pytest.mark.posix("a symbolic link on disk"))])
def test_an_image_and_its_deep_collection_give_one_timeline(tmp_path, bobs):
    files = {"home/alice/.bashrc": "export CLAUDE_CONFIG_DIR=/data/claude\n", "etc/hostname": "web01\n"}
    if bobs == "dot":
        files["home/bob/.claude"] = "-> dot"
    for folder in ("data/claude", "home/bob/" + bobs):
        prompt = {"type": "user", "uuid": "u1", "sessionId": "s1", "timestamp": "2026-10-01T09:30:15.250Z"}
        files[folder + "/projects/-srv/s1.jsonl"] = {**prompt, "message": {"role": "user", "content": folder}}
    root = image(tmp_path / "image", files)
    loose, packed = support.Timeline(root), support.Timeline(collect(root, "--deep").archive)
    assert sorted(packed.pick("user", "text")) == [("alice", "data/claude"), ("bob", "home/bob/" + bobs)]
    assert packed.rows == loose.rows


def test_keep_leaves_a_copy(tmp_path):
    root = home(tmp_path, {})
    support.write(root / "home/alice" / TRANSCRIPT, "hello", mtime=1700000000)
    done = collect(root, "-k")
    copy = Path(done.stem, "fs/home/alice", TRANSCRIPT)
    assert (copy.read_bytes(), copy.stat().st_mtime) == (b"hello", 1700000000)
    assert support.run("verify", done.stem).code == 0


def test_archive_paths_of_a_live_windows_host():
    assert archiver.archive_path("C:/Users/a/x") == "fs/C/Users/a/x"
    assert archiver.archive_path("C:/\ud800") == "fs/C/\udced\udca0\udc80"
