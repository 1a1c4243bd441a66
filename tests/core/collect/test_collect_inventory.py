import functools
import json
import os
import re

import pytest
from doubleagent.core.version import VERSION

import support
from collecting import TRANSCRIPT, collect, history, image, inventory


def picked(lines, *keys):
    return [tuple(line[key] for key in keys) for line in lines[1:]]


def test_the_exact_lines(tmp_path):
    root = image(tmp_path, {"etc/hostname": "host01\n", "srv/app/CLAUDE.md": "not counted"})
    support.write(root / "home/alice/.claude.json", "{}", mtime=1700000000.9)
    size = (
        support.write(root / "home/alice/.claude/history.jsonl", history("/srv/app"), mtime=1700003600).stat().st_size
    )
    support.write(root / "var/lib/docker/volumes/x_a0_usr/_data/a", "123", mtime=0)
    result = support.run("collect", "--inventory", "-q", "-r", root)
    assert (result.code, result.err) == (0, "")
    assert re.sub(r'"at":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"', "AT", result.out).splitlines() == [
        f'{{"type":"host","host":"host01","collector":"{VERSION}","mode":"image",AT,'
        '"users_scanned":1,"users_unreadable":0,"docker_volumes":1}',
        f'{{"type":"agent","host":"host01","user":"alice","agent":"claude-code","files":2,"bytes":{size + 2},'
        '"first":"2023-11-14T22:13:20Z","last":"2023-11-14T23:13:20Z","projects":1,"evidence":".claude,.claude.json*"}',
        '{"type":"agent","host":"host01","user":"docker","agent":"agent-zero","files":1,"bytes":3,'
        '"first":"1970-01-01T00:00:00Z","last":"1970-01-01T00:00:00Z","projects":0,"evidence":"*a0_usr"}',
    ]


def test_nothing_is_written_and_copy_options_change_nothing(tmp_path, temp_root):
    root = image(tmp_path / "image", {"home/a/.codex/auth.json": bytes(2 << 20)})
    lines, err = inventory(root, "-o", tmp_path / "out", "-k", "--no-secrets", "--max-file-size", 1)
    assert f"NOTE: --inventory writes nothing; -o {tmp_path / 'out'} ignored\n" in err
    assert picked(lines, "files", "bytes") == [(1, 2 << 20)]
    assert (os.listdir(str(tmp_path)), os.listdir(str(temp_root))) == (["image"], [])
    assert inventory(root, "-q", "-o", tmp_path / "out")[1] == ""


def test_only_agents_with_files_of_their_own_get_a_line(tmp_path):
    files = {".codex": None, ".claude/worktrees/a": "", ".gemini/antigravity-cli/a": ""}
    files[".config/gh/hosts.yml"] = ""
    root = image(
        tmp_path, {**{"home/a/" + n: c for n, c in files.items()}, "var/lib/docker/volumes/hermes/_data": None}
    )
    assert picked(inventory(root)[0], "agent") == [("antigravity",)]
    assert sorted(picked(inventory(root, "--full")[0], "agent")) == [("antigravity",), ("claude-code",)]


def test_the_counts_are_what_a_collection_takes(tmp_path):
    names = [
        "a/b/one",
        "a/b/two.db",
        "a/b/two.db-wal",
        "a/b/c/three",
        "plugins/plugin-directory-cache.json",
        "plugins/x",
    ]
    files = {f"home/a/.claude/{name}": name for name in (*names, "worktrees/w")}
    root = image(tmp_path / "image", files)
    counts = collect(root).summary["counts"]
    assert picked(inventory(root)[0], "files", "bytes") == [(5, counts["collected_bytes"])]


@pytest.mark.posix("a symbolic link on disk")
def test_links_are_not_counted(tmp_path):
    files = {".qwen/link": "-> /x", ".claude/a/b/one": "1", ".claude/a/b/link": "-> one"}
    root = image(tmp_path, {"home/a/" + name: content for name, content in files.items()})
    assert picked(inventory(root)[0], "agent", "files", "bytes") == [("claude-code", 1, 1)]


@pytest.mark.posix("quotes and control characters in a name")
def test_any_name_is_escaped(tmp_path):
    name = 'a"\\\t\r\n'
    assert picked(inventory(image(tmp_path, {f"home/{name}/{TRANSCRIPT}": "x"}))[0], "user") == [(name,)]


def test_a_user_with_two_homes_has_one_line(tmp_path):
    root = image(tmp_path, {f"{home}/{TRANSCRIPT}": "x" for home in ("root", "var/root", "home/a")})
    assert picked(inventory(root)[0], "user", "files") == [("a", 1), ("root", 2)]
    assert picked(inventory(root, "-u", "root")[0], "user") == [("root",)]


def test_projects_are_counted_without_opening_credentials(tmp_path):
    files = {
        "home/a/.claude/history.jsonl": history("/srv/both"),
        "home/a/.claude.json": json.dumps({"projects": {"/srv/secret": {}}}),
        "home/b/.claude/history.jsonl": history("/srv/both", "/srv/own"),
        **dict.fromkeys(["srv/both", "srv/own", "srv/secret", "home/b/code"]),
    }
    options = [image(tmp_path, files), "-p", tmp_path / "home/b/code"]
    assert picked(inventory(*options)[0], "user", "projects") == [("a", 1), ("b", 2)]
    assert picked(inventory(*options, "--no-projects")[0], "projects") == [(0,), (0,)]


def test_unreadable_homes_and_volumes_are_counted_and_told():
    with support.public_folder() as folder:
        root = image(folder, {**{f"home/{user}/{TRANSCRIPT}": "x" for user in "abc"}, "var/lib/docker/volumes": None})
        for name, mode in (("home/b", 0o444), ("home/c", 0o111), ("var/lib/docker", 0)):
            (root / name).chmod(mode)
        lines, err = inventory(root, run=functools.partial(support.run_unprivileged, folder))
    assert [lines[0][key] for key in ("users_scanned", "users_unreadable", "docker_volumes")] == [3, 2, 0]
    assert picked(lines, "user") == [("a",)]
    assert "WARNING: home of b is not readable: /home/b\n" in err and "NOTE: docker: " in err
