"""Snapshot repositories, made by the real git in the places and shapes that the agents use."""

import hashlib
import shutil

import pytest

import support
from file_stories import PROJECT, START, Restored, Story, git, stamp

pytestmark = pytest.mark.posix("git")
ROO = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/t1/checkpoints"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "image" / PROJECT[1:]
    support.write(folder / "kept.txt", "committed\n")
    for argv in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"], ["repack", "-adq"]):
        git(folder, *argv, second=-9999)
    Story().prompt("hello").save(tmp_path / "image")
    return folder


def collected(tmp_path, *options):
    out = tmp_path / f"collected{len(options)}"
    done = support.run("collect", "-r", tmp_path / "image", "-o", out, *options)
    return next(out.glob("*.tar.gz")), done.out + done.err


@pytest.mark.parametrize(
    ("place", "agent"),
    [(ROO, "roo-code"), (".gemini/history/shop", "gemini-cli"), (".qwen/history/HASH", "qwen-code")],
)
def test_each_commit_of_a_checkpoint_repository_is_a_snapshot(tmp_path, project, place, agent):
    shadow = tmp_path / "image/home/ann" / place.replace("HASH", hashlib.sha256(PROJECT.encode()).hexdigest())
    support.write(shadow / ".project_root", PROJECT if agent == "gemini-cli" else "")
    git(shadow, "init", "-q")
    (project / "link").symlink_to("kept.txt")
    for second, text in enumerate([b"\xff\r\n", b"two", b"undone"]):
        support.write(project / "d/f", text)
        git(shadow, "--work-tree", project, "add", "-A")
        git(shadow, "--work-tree", project, "commit", "-qm", "checkpoint", second=second)
    git(shadow, "reset", "-q", "--soft", "HEAD~")
    if agent == "roo-code":
        git(shadow, "config", "core.worktree", PROJECT)
    done = Restored(collected(tmp_path, "--deep")[0], tmp_path / "out")
    assert done.versions == {
        f"{PROJECT}/d/f": [b"\xff\r\n", b"two", b"undone"],
        f"{PROJECT}/kept.txt": [b"committed\n"],
    }
    assert (done.index[1]["agent"], done.index[1]["timestamp_utc"]) == (agent, stamp(1))


def test_a_snapshot_borrows_from_the_project_and_only_deep_collects_it(tmp_path, project):
    shadow = tmp_path / "image/home/ann/.local/share/kilo/snapshot/p/w"
    shadow.mkdir(parents=True)
    git(shadow, "init", "-q", "--bare")
    support.write(shadow / "objects/info/alternates", f"{project}/.git/objects\n")
    support.write(project / "new.txt", "uncommitted\n")
    git(project, "--git-dir", shadow, "--work-tree", project, "add", "-A")
    tree = git(shadow, "write-tree").decode().strip()
    support.write(shadow / f"refs/kilo/snapshots/{START}000/{tree}", tree)
    support.write(shadow / "config", f'[core]\r\n\tworktree = "{PROJECT}"\r\n')
    support.write(shadow / "objects/info/alternates", f"{PROJECT}/.git/objects\n")
    support.write(project / ".git/kilo", "p")
    wanted = {f"{PROJECT}/kept.txt": [b"committed\n"], f"{PROJECT}/new.txt": [b"uncommitted\n"]}
    assert Restored(tmp_path / "image", tmp_path / "a").versions == wanted
    assert Restored(collected(tmp_path, "--deep")[0], tmp_path / "b").versions == wanted
    plain, said = collected(tmp_path)
    done = Restored(plain, tmp_path / "c")
    assert (done.versions, "collect with --deep" in said, "collect with --deep" in done.out) == ({}, True, True)
    shutil.rmtree(str(project / ".git/objects"))
    done = Restored(tmp_path / "image", tmp_path / "d")
    assert (list(done.versions), "is not in the evidence" in done.out) == ([f"{PROJECT}/new.txt"], True)


def test_a_checkpoint_in_the_project_s_repository_does_not_bring_its_history(tmp_path, project):
    support.write(project / "kept.txt", "changed\n")
    support.write(project / "untracked.txt", "loose\n")
    git(project, "stash", "-qu")
    git(project, "update-ref", "refs/cline/checkpoints/s/1", "stash")
    git(project, "gc", "-q")  # which also packs the reference
    done = Restored(tmp_path / "image", tmp_path / "out")
    assert done.versions == {f"{PROJECT}/kept.txt": [b"changed\n"], f"{PROJECT}/untracked.txt": [b"loose\n"]}
    assert done.index[0]["agent"] == "cline"
