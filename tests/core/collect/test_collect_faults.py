"""A collection under bad input: hostile images, files that change, and runs that cannot finish."""

import errno
import functools
import io
import os
import subprocess
import sys
import tarfile

import pytest
from doubleagent.core.archive import tar_writer
from doubleagent.core.collect import archiver, budget, file_copy
from doubleagent.core.fs import os_files

import support
from collecting import TRANSCRIPT, collect, history, image

ALICE = "/home/alice/"
MIB = 1 << 20
ODD_NAMES = [
    b"new\nline",
    b"quo\"te's \\",
    b"bad\xff\xfe",
    b"-dash *[x]",
    "café 文".encode(),
    b"n" * 255,
    b"\xe9" * 200,
]


@pytest.fixture
def root(tmp_path):
    return image(tmp_path / "image", {ALICE[1:] + TRANSCRIPT: "hello"})


def make_odd_names(root):
    for name in ODD_NAMES:
        with open(os.fsencode(str(root)) + b"/home/alice/.claude/" + name, "wb") as file:
            file.write(name)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.posix("names that are not Unicode, and locales")
def test_odd_names_survive_in_any_locale(root, locale):
    make_odd_names(root)
    environment = dict(os.environ, LC_ALL=locale, PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    run = functools.partial(support.spawn, env=environment)
    done = collect(root, "-k", run=run)
    for name in ODD_NAMES:
        row = done.rows[ALICE + ".claude/" + name.decode("utf-8", "surrogateescape")]
        assert done.members[row["archive_path"]] == name
    assert [run("verify", path).code for path in (done.archive, done.stem)] == [0, 0]


@pytest.mark.posix("GNU tar, and names that are not Unicode")
def test_the_system_tar_extracts_the_same_files(root, tmp_path):
    make_odd_names(root)
    command = [support.need("tar"), "-xzf", str(collect(root).archive), "-C", str(image(tmp_path / "x", {}))]
    assert subprocess.check_output(command, stderr=subprocess.STDOUT, env=dict(os.environ, LC_ALL="C.UTF-8")) == b""
    assert support.run("verify", tmp_path / "x").out.endswith("OK: 8 files as the manifest lists, and no other\n")


@pytest.mark.parametrize("name", ["a", "a" * 100, "a" * 101, *("é" + "a" * count for count in range(86, 94))])
@pytest.mark.parametrize("size, mtime", [(0, -5), (9 << 30, 1700000000)])
def test_headers_as_tarfile_reads_them(name, size, mtime):
    blocks = io.BytesIO(tar_writer.header(name, size, mtime))
    member = tarfile.TarFile(fileobj=blocks, encoding="utf-8").firstmember
    assert (member.name, member.size, member.mtime) == (name, size, max(mtime, 0))


@pytest.mark.posix("a symbolic link on disk")
def test_nothing_outside_the_root_is_read(tmp_path):
    outside = image(tmp_path / "outside", {".claude/x": "CANARY", "CLAUDE.md": "CANARY", "v/hermes/_data/x": "CANARY"})
    files = {
        "home/alice/.claude/history.jsonl": history(str(outside), "/../outside", "/srv/out"),
        "home/alice/.bashrc": f"export CLAUDE_CONFIG_DIR={outside}/.claude\nexport CODEX_HOME=/../outside\n",
        "home/alice/.codex": f"-> {outside}/.claude",
        "home/alice/.gemini": "-> ../../../outside/.claude",
        **dict.fromkeys(["home/link", "srv/out", "tmp", "Users"], f"-> {outside}"),
        "var/lib/docker/volumes": f"-> {outside}/v",
        "var/lib/containers/storage/volumes/hermes/_data": f"-> {outside}",
        "etc/hostname": f"-> {outside}/CLAUDE.md",
    }
    done = collect(image(tmp_path / "image", files, {"up": "/../outside", "abs": str(outside)}), "--deep", "--full")
    assert done.summary["counts"]["collected"] == 1
    assert not any(b"CANARY" in data for data in done.members.values())


def test_what_cannot_be_read_becomes_a_row():
    with support.public_folder() as folder:
        locked = ["home/alice/.claude/locked.json", "home/alice/.claude/dir", "home/alice/.config", "home/bob"]
        locked += ["var/lib/docker"]
        files = {locked[0]: "x", ALICE[1:] + TRANSCRIPT: "x", **dict.fromkeys(locked[1:])}
        root = image(folder / "image", files)
        for name in locked:
            (root / name).chmod(0)
        done = collect(root, "-q", run=functools.partial(support.run_unprivileged, folder), out=folder / "out")
    assert {path: done.pick(path, "status", "error") for path in done.rows} == {
        ALICE + TRANSCRIPT: ("collected", ""),
        "/" + locked[0]: ("error_copy", "permission denied"),
        **{"/" + name: ("error_read", "permission denied") for name in (*locked[1:4], "var/lib/docker/volumes")},
    }
    assert "WARNING: home of bob is not readable: /home/bob\n" in done.err
    assert "WARNING: 5 paths could not be read" in done.err


def while_reading(monkeypatch, action):
    """Call `action(offset)` before each read of an evidence file."""
    read = file_copy._read

    def hooked(file, offset, count):
        action(offset)
        return read(file, offset, count)

    monkeypatch.setattr(file_copy, "_read", hooked)


@pytest.mark.parametrize(
    "before, after", [(99, 500), (99, 7), (99, 0), (6 * MIB, 7 * MIB), (6 * MIB, 5 * MIB), (6 * MIB, 7)]
)
def test_a_file_that_changes_while_it_is_read(root, monkeypatch, before, after):
    file = support.write(root / "home/alice" / TRANSCRIPT, b"x" * before)
    while_reading(monkeypatch, lambda offset: os.truncate(str(file), after))
    done = collect(root)
    assert done.members["fs" + ALICE + TRANSCRIPT] == b"x" * min(before, after)
    assert ("shrank" in done.rows[ALICE + TRANSCRIPT]["error"]) == (after < before)


class BadDisk(io.FileIO):
    good = 0

    def read(self, count):
        if self.tell() >= self.good:
            raise OSError(errno.EIO, "Input/output error")
        return super().read(min(count, self.good - self.tell()))


@pytest.mark.parametrize("good, status", [(0, "error_copy"), (7, "collected"), (5 * MIB, "collected")])
def test_what_precedes_a_bad_sector_is_kept(root, monkeypatch, good, status):
    file, opener = str(support.write(root / "home/alice" / TRANSCRIPT, b"x" * 6 * MIB)), os_files.open_evidence
    monkeypatch.setattr(BadDisk, "good", good)
    monkeypatch.setattr(
        os_files, "open_evidence", lambda path, _: BadDisk(path) if os.path.samefile(path, file) else opener(path)
    )
    done = collect(root)
    assert done.statuses == {ALICE + TRANSCRIPT: status}
    assert done.members.get("fs" + ALICE + TRANSCRIPT, b"") == b"x" * good
    assert "input/output error" in done.rows[ALICE + TRANSCRIPT]["error"]


def before_copying(monkeypatch, action):
    """Call `action(name in the archive)` before each evidence file is opened."""
    copy = archiver.copy_file

    def hooked(tar, fs, local, name, *rest):
        action(name)
        return copy(tar, fs, local, name, *rest)

    monkeypatch.setattr(archiver, "copy_file", hooked)


def test_a_checkpoint_between_a_database_and_its_log(tmp_path, monkeypatch):
    files = {"home/a/.codex/state.sqlite": "old", "home/a/.codex/state.sqlite-wal": "+new"}
    root = image(tmp_path / "image", files)

    def checkpoint(name):
        if name.endswith("-wal") and (root / name[3:]).stat().st_size:
            image(root, dict(zip(files, ["old+new", ""])))

    before_copying(monkeypatch, checkpoint)
    members = collect(root).members
    assert [members["fs/" + name] for name in files] == [b"old+new", b""]


@pytest.mark.posix("a symbolic link on disk")
def test_a_folder_swapped_for_a_link_after_listing(root, tmp_path, monkeypatch):
    outside, folder = image(tmp_path / "outside", {"s1.jsonl": "CANARY"}), (root / "home/alice" / TRANSCRIPT).parent
    before_copying(monkeypatch, lambda name: (folder.rename(tmp_path / "moved"), folder.symlink_to(outside)))
    assert collect(root).statuses == {ALICE + TRANSCRIPT: "error_copy"}


@pytest.mark.posix("a limit on file size")
def test_a_full_disk_leaves_nothing(root, tmp_path):
    import resource

    support.write(root / "home/alice/.claude/big", os.urandom(MIB))
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100000, 100000))
    result = support.spawn("collect", "-q", "-r", root, "-o", tmp_path / "out", preexec_fn=limit)
    assert (result.code, result.out, os.listdir(str(tmp_path / "out"))) == (2, "", [])
    assert result.err.startswith(f"error: {tmp_path}/out: file too large; no collection was written")


@pytest.mark.parametrize("target, name", [(tar_writer.TarWriter, "finish"), (os, "rename")])
def test_an_interrupt_leaves_nothing(root, tmp_path, monkeypatch, target, name):
    real = getattr(target, name)

    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(target, name, interrupted)
    assert support.run("collect", "-q", "-r", root, "-o", tmp_path / "out") == (130, "", "interrupted\n")
    assert os.listdir(str(tmp_path / "out")) == []


def test_a_console_that_goes_away_does_not_cost_the_collection(root, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.call(
        [sys.executable, support.TOOL, "collect", "-r", str(root)], cwd=str(tmp_path), stdout=writer, stderr=writer
    )
    os.close(writer)
    assert support.run("verify", *tmp_path.glob("*.tar.gz")).code == 0


def test_its_own_output_is_never_taken(root):
    out = image(root / "home/alice/.claude", {"notes_agent-artifacts.txt": ""})
    first, second = collect(root, "-k", out=out), collect(root, out=out)
    assert first.archive != second.archive
    assert list(first.rows) == list(second.rows) == [ALICE + ".claude/notes_agent-artifacts.txt", ALICE + TRANSCRIPT]


@pytest.mark.parametrize(
    "options, message",
    [
        (["-r", "{}/gone"], "gone: no such file or directory"),
        (["-r", "{}/file"], "file: not a directory"),
        (["-r", "{}/image", "-p", "{}"], "give -p a path that includes the mount point"),
        (["-r", "{}/image", "-p", "{}/image/gone"], "gone: no such file or directory"),
        (["-r", "{}/image", "-u", ","], "-u: no user is named"),
        (["-r", "{}/image", "-o", "{}/file"], "file: not a directory"),
    ],
)
def test_bad_usage_writes_nothing(root, tmp_path, options, message):
    support.write(tmp_path / "file")
    result = support.run("collect", "-q", "-o", tmp_path / "out", *(word.format(tmp_path) for word in options))
    assert (result.code, len(result.err.splitlines()), (tmp_path / "out").exists()) == (2, 1, False)
    assert message in result.err


@pytest.fixture
def clock(monkeypatch):
    """Seconds used, which only the test moves."""
    used = [0]
    monkeypatch.setattr(budget.Budget, "used", lambda self: used[0])
    return used


def test_a_time_budget_takes_transcripts_first(tmp_path, monkeypatch, clock):
    names = [f"home/{user}/{name}" for name in (TRANSCRIPT, ".claude/CLAUDE.md") for user in "ab"]
    root = image(tmp_path / "image", {**dict.fromkeys(names, "x"), "home/a/.claude/worktrees/x": "x"})
    before_copying(monkeypatch, lambda name: clock.__setitem__(0, clock[0] + 10))
    done = collect(root, "-q", "--max-seconds", 30)
    assert [done.statuses["/" + name] for name in names] == ["collected"] * 3 + ["skipped_time"]
    assert "before it was measured" in done.rows["/home/a/.claude/worktrees"]["error"]
    assert "--max-seconds 30 left out 1 path" in done.err
    assert support.run("verify", done.archive).code == 0


def test_time_ends_inside_a_file_and_before_a_home(root, monkeypatch, clock):
    image(root, {ALICE[1:] + TRANSCRIPT: bytes(6 * MIB), "home/bob/" + TRANSCRIPT: "x"})
    while_reading(monkeypatch, lambda offset: clock.__setitem__(0, 99 if offset else clock[0]))
    done = collect(root, "--max-seconds", 30)
    assert done.statuses == {ALICE + TRANSCRIPT: "skipped_time", "/home/bob": "skipped_time"}
    assert support.run("verify", done.archive).code == 0
