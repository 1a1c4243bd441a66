"""The sh script when things go wrong: nothing is lost in silence, and nothing unfinished looks finished."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
import scripts
import sh_kit
from sh_kit import every_shell

import live_host
import support
from collecting import TRANSCRIPT, history, image
from made_up_evidence import gaps_of

CLAUDE = "home/alice/.claude/"


@every_shell
@pytest.mark.parametrize("size,files,each", [("4k", 1, 1), ("1m", 1, 2 << 20), ("1m", 1, 700000), ("1m", 200, 4000)])
def test_a_full_disk_is_an_error_that_leaves_nothing(shell, size, files, each, tmp_path):
    root = image(tmp_path / "image", {f"{CLAUDE}{n}": os.urandom(each) for n in range(files)})
    command = scripts.command(shell, "-q", "-r", root, "-o", tmp_path / "out")
    code, out, err = live_host.on_a_small_disk(size, tmp_path / "out", *command)
    assert (code, out) == (2, "")
    assert "no collection was written; if the disk is full" in err
    assert re.search("no space left|write error|i/o error", err.lower())  # in the words of whichever program met it


@every_shell
@pytest.mark.parametrize("program", ["dd", "mv"])
def test_a_program_that_fails_late_leaves_nothing(shell, program, tmp_path):
    root, out = image(tmp_path / "image", {CLAUDE + "a": "a"}), tmp_path / "out"
    failing = {program: 'case "$*" in *of=piece* | archive*) exit 1 ;; esac; real "$@"'}
    code, printed, _ = scripts.execute(*sh_kit.command(shell, "-r", root, "-o", out, **failing))
    assert (code, printed, os.listdir(str(out))) == (2, "", [])


@every_shell
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_nothing(shell, number, tmp_path):
    root, out, gate = image(tmp_path / "image", {CLAUDE + "a": "a"}), tmp_path / "out", tmp_path / "gate"
    os.mkfifo(str(gate))
    line, environment = sh_kit.command(
        shell, "-r", root, "-o", out, tar=sh_kit.once(tmp_path / "met", f"read x <{gate}")
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    child = subprocess.Popen(line, env=environment, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL), **pipes)
    with gate.open("w"):  # opens once tar is about to copy, and holds it there
        child.send_signal(number)
        child.wait(60)
    printed, err = child.communicate(timeout=60)
    assert (child.returncode, printed, os.listdir(str(out))) == (130, b"", [])
    assert b"error: interrupted" in err and b"Terminated" not in err


def test_a_lost_console_does_not_cost_the_collection(tmp_path):
    root = image(tmp_path / "image", {f"home/{n}/.claude/a": "a" for n in range(20)})
    line, environment = scripts.command("dash", "-r", root, "-o", tmp_path / "out")
    reader, writer = os.pipe()
    os.close(reader)
    code = subprocess.call(line, env=environment, stdout=writer, stderr=writer)
    os.close(writer)
    assert len(scripts.Collection(tmp_path / "out", (code, "", "")).listed) == 20
    assert len(os.listdir(str(tmp_path / "out"))) == 5


@every_shell
def test_files_that_change_after_they_are_listed(shell, tmp_path):
    names = ["steady", "grows", "shrinks", "vanishes", "fifo", "link", "folder/swapped"]
    root = image(tmp_path / "image", {CLAUDE + name: "12345" for name in names})
    image(tmp_path / "outside", {"swapped": "other"})
    changes = (
        f"(cd {root / CLAUDE}; printf 678 >>grows; printf 1 >shrinks; rm -r vanishes fifo link folder; mkfifo fifo;"
        f" ln -s {tmp_path}/outside/swapped link; ln -s {tmp_path}/outside folder)"
    )
    done = sh_kit.collect(shell, root, tar=sh_kit.once(tmp_path / "met", changes))
    assert {
        name: done.members.get(f"fs/{CLAUDE}{name}") or done.rows[f"/{CLAUDE}{name}"]["error"] for name in names
    } == {
        "steady": b"12345",
        "grows": b"12345678",
        "shrinks": b"1",
        "vanishes": "No such file or directory",
        "fifo": "not a regular file",
        "link": "not a regular file",
        "folder/swapped": "a folder above it became a link after it was listed",
    }
    assert "WARNING: 4 paths could not be read" in done.err


def test_what_tar_complains_of_is_not_trusted_and_a_bad_sector_keeps_the_rest(tmp_path):
    root = image(tmp_path, {f"{CLAUDE}{name}": "12345" for name in [*"abcdefghij", "damaged"]})
    done = sh_kit.collect(
        "dash",
        root,
        tar='real "$@" || exit; case "$*" in *"-cf - "*damaged*) exit 2 ;; esac',
        cat='case "$*" in *damaged) printf 12; echo "cat: x: Input/output error" >&2; exit 1 ;; esac; real "$@"',
    )
    assert sorted(data for name, data in done.members.items() if name.startswith("fs/")) == [b"12", *[b"12345"] * 10]
    assert done.rows[f"/{CLAUDE}damaged"]["error"] == "2 of 5 bytes: Input/output error"


@pytest.mark.parametrize("is_restless", [False, True])
def test_a_database_that_changes_is_copied_again(is_restless, tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "a.db": "1", CLAUDE + "a.db-wal": "log"})
    marker = "/nonexistent" if is_restless else tmp_path / "met"
    write = f"[ -e {marker} ] || printf x >>{root / CLAUDE}/a.db; : >{tmp_path}/met"
    done = sh_kit.collect("dash", root, cat=f'case "$*" in *-wal) {write} ;; esac; real "$@"')
    assert done.members[f"fs/{CLAUDE}a.db"] == (b"1xx" if is_restless else b"1x")
    assert ("different moments" in done.rows[f"/{CLAUDE}a.db"]["error"]) == is_restless


def clock(tmp_path, seconds):
    """A stand-in for date, whose time stands still until the file `late` is there."""
    tell = f"[ -e {tmp_path}/late ] && echo {2 * 10**9 + seconds} || echo {2 * 10**9}"
    return f'if [ "$1" = +%s ]; then {tell}; else real "$@"; fi'


@every_shell
def test_a_time_budget_takes_transcripts_first(shell, tmp_path):
    files = {CLAUDE + "a-setting": "1", "home/alice/" + TRANSCRIPT: "2", "home/alice/.config/Claude/Cache/x": "3"}
    late = sh_kit.once(tmp_path / "late", ":")
    done = sh_kit.collect(
        shell, image(tmp_path / "i", files), "--max-seconds", 100, date=clock(tmp_path, 105), tar=late
    )
    assert done.statuses == {
        "/home/alice/" + TRANSCRIPT: "collected",
        f"/{CLAUDE}a-setting": "skipped_time",
        "/home/alice/.config/Claude/Cache": "skipped_excluded",
    }
    assert done.rows["/home/alice/.config/Claude/Cache"]["error"] == "--max-seconds ended before it was measured"
    assert "ended the search for projects" in done.err and "--max-seconds 100 left out 1 path;" in done.err
    assert support.run("verify", done.archive).code == 0


def test_a_base_that_time_did_not_allow_listing_gets_a_row(tmp_path):
    root = image(tmp_path / "i", {"home/alice/" + TRANSCRIPT: "2"})
    late = sh_kit.once(tmp_path / "late", ":", when="*/.claude*")
    done = sh_kit.collect("dash", root, "--max-seconds", 100, date=clock(tmp_path, 200), find=late)
    assert [(row["path"], row["type"], row["status"]) for row in done.listed] == [
        ("/home/alice", "dir", "skipped_time")
    ]


def test_a_copy_that_cannot_end_in_time_is_not_started(tmp_path):
    root = image(tmp_path / "i", {CLAUDE + "small.jsonl": "1", CLAUDE + "huge.jsonl": ""})
    os.truncate(str(root / CLAUDE / "huge.jsonl"), 5 << 30)
    done = sh_kit.collect("dash", root, "--max-seconds", 20, "--max-file-size", 0, date=clock(tmp_path, 0))
    assert [(row["size"], row["status"]) for row in done.listed] == [(1, "collected"), (5 << 30, "skipped_time")]


def test_a_disk_that_ignores_case(tmp_path):
    """`.CONFIG` answers to stat but is in no listing, as on such a disk."""
    root = image(tmp_path, {"home/a/.config/GOOSE/Config.yaml": "", "home/a/.CONFIG": None})
    done = sh_kit.collect("dash", root, find='real "$@" | grep -v /.CONFIG; true')
    assert [(row["path"], row["agent"], row["secret"]) for row in done.listed] == [
        ("/home/a/.config/GOOSE/Config.yaml", "goose", True)
    ]
    said = "/.config/Goose: same file as /home/a/.config/GOOSE (case-insensitive filesystem), collected there\n"
    assert (done.log.count(said), done.log.count("collected there")) == (1, 1)


def drop_privileges():
    if not os.geteuid():
        os.setgroups([])
        os.setgid(support.NOBODY)
        os.setuid(support.NOBODY)


def locked_image(folder):
    names = [
        *(f"{CLAUDE}{name}" for name in [*"abcdefgh", "locked", "closed/a", "unsearchable/a"]),
        "srv/app/AGENTS.md",
    ]
    names += ["mnt/shut/app/AGENTS.md"]
    names += ["home/bob/.claude/a", "home/eve/.claude/a", "var/lib/docker/volumes/hermes/_data/a", "Users/x/.claude/a"]
    root = image(folder, {**dict.fromkeys(names, "1"), CLAUDE + "history.jsonl": history("/srv/app")})
    support.write(root / "home/alice/.claude.json", {"projects": {"/mnt/shut/app": {}}})
    subprocess.run(["chmod", "-R", "a+rX", str(root)], check=True)
    for name in (CLAUDE + "locked", CLAUDE + "closed", CLAUDE + "history.jsonl", "home/bob", "var/lib/docker", "Users"):
        (root / name).chmod(0)
    (root / "mnt/shut").chmod(0)
    for name in (CLAUDE + "unsearchable", "home/eve"):
        (root / name).chmod(0o444)
    return root


@every_shell
def test_unreadable_places_are_reported_as_the_reference_does(shell):
    with support.public_folder() as folder:
        root = locked_image(folder / "image")
        (folder / "programs").mkdir(0o755)
        line, environment = scripts.command(shell, "-r", root, folder=folder / "programs")
        line[line.index(str(scripts.SH))] = shutil.copy(str(scripts.SH), str(folder))

        def run(*options):
            return scripts.execute([*line, *options], environment, cwd=str(folder), preexec_fn=drop_privileges)

        got = scripts.Collection(folder / "got", run("-o", "got"))
        want = scripts.Collection(
            folder / "want", support.run_unprivileged(folder, "collect", "-r", root, "-o", folder / "want")
        )
        host = json.loads(run("--inventory").out.splitlines()[0])
    keys = ("path", "user", "agent", "type", "status", "error")
    ours, theirs = (sorted([row[key].lower() for key in keys] for row in done.listed) for done in (got, want))
    assert ours == theirs
    assert sorted(map(str.lower, got.summary["notes"])) == sorted(map(str.lower, want.summary["notes"]))
    assert gaps_of(got.summary) == gaps_of(want.summary) and ("unreadable", "/mnt/shut/app") in gaps_of(got.summary)
    assert got.summary["counts"]["error_read"] == 6
    assert (host["users_scanned"], host["users_unreadable"]) == (3, 2)
