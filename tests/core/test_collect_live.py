"""Live mode, in a chroot with made-up users: it must never see the homes of the machine that runs the tests."""

import json
import os
import subprocess
import sys

import pytest

import support
from collecting import TRANSCRIPT, Collection, history, image

# Python's library is outside the chroot, so a run on the image loads all that the live run will need.
IN_CHROOT = """
import contextlib, io, os, subprocess, sys
checkout, top, *argv = sys.argv[1:]
sys.path.insert(0, checkout)
import doubleagent
with contextlib.redirect_stdout(io.StringIO()):
    for mode in ("--deep", "--inventory"):
        assert doubleagent.main(["collect", "-q", "-r", top, "-o", top + "-first", mode]) == 0
os.chroot(top)
os.chdir("/cases")
assert os.path.exists("/made-up")
sys.exit(doubleagent.main(argv))
"""


@pytest.fixture
def host(tmp_path):
    files = {
        **dict.fromkeys(["made-up", "srv/app/CLAUDE.md", "opt/tool/AGENTS.md", "var/lib/ollama/.ollama/history"], ""),
        "home/alice/.claude/history.jsonl": history("/srv/app"),
        "cases/home/decoy/" + TRANSCRIPT: "",
        "var/lib/docker/volumes/hermes/_data/state.db": "",
    }
    return image(tmp_path / "host", files, {"alice": "/home/alice", "ollama": "/var/lib/ollama", "daemon": "/"})


def run_live(host, *argv):
    become_root = [support.need("unshare"), "-r"] if os.geteuid() else []
    if subprocess.call([*become_root, sys.executable, "-c", "import os; os.chroot('.')"], cwd=str(host)):
        support.unavailable("chroot is not allowed here")
    command = [*become_root, sys.executable, "-B", "-c", IN_CHROOT, str(support.ROOT), str(host), *argv]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return support.Result(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.mark.parametrize("options", [[], ["--deep"]])
def test_a_live_collection(host, options):
    done = Collection(host / "cases", run_live(host, "collect", "-p", "../opt/tool", *options))
    assert {path: row["user"] for path, row in done.rows.items()} == {
        "/home/alice/.claude/history.jsonl": "alice",
        "/var/lib/ollama/.ollama/history": "ollama",
        "/var/lib/docker/volumes/hermes/_data/state.db": "docker",
        "/srv/app/CLAUDE.md": "alice",
        "/opt/tool/AGENTS.md": "",
    }
    assert [done.summary[key] for key in ("mode", "root", "hostname")] == ["live", "/", os.uname().nodename]


def test_a_live_inventory(host):
    head, *agents = map(json.loads, run_live(host, "collect", "--inventory").out.splitlines())
    assert (head["mode"], head["users_scanned"], head["docker_volumes"]) == ("live", 2, 1)
    assert [line["user"] for line in agents] == ["alice", "ollama", "docker"]


def test_an_empty_root_does_not_mean_this_host(host):
    assert run_live(host, "collect", "-r", "") == (2, "", "error: -r: no directory is named\n")
