"""A made-up host for live mode, which must never see the homes of the machine that runs the tests."""

import json
import os
import subprocess
import sys

import support
from collecting import TRANSCRIPT, history, image

GIVEN_PROJECT = "../opt/tool"  # from /cases, where a run starts
_FILES = {
    **dict.fromkeys(["srv/app/CLAUDE.md", "opt/tool/AGENTS.md", "var/lib/ollama/.ollama/history"], ""),
    "home/alice/.claude/history.jsonl": history("/srv/app"),
    "cases/home/decoy/" + TRANSCRIPT: "",
    "var/lib/docker/volumes/hermes/_data/state.db": "",
}
# Where a chroot gets this machine's programs. A run checks for `made-up` before it starts.
SKELETON = {
    **dict.fromkeys(["made-up", "dev/null", "dev/urandom"], ""),
    "etc/passwd": "root:x:0:0::/:/bin/sh\n",  # PowerShell does not start without one
    **dict.fromkeys(["usr", "programs", "proc", "tmp", "cases"]),
    **{name: f"-> usr/{name}" for name in ("bin", "lib", "lib64")},
}
ENTER = """
exec chroot "$top" /bin/sh -c '[ -e /made-up ] && cd /cases && exec "$@"' sh "$@"
"""
# Python's library is outside the chroot, so a run on the image loads all that the live run will need.
_IN_CHROOT = """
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
_ON_A_SMALL_DISK = (
    'out=$1; mount -t tmpfs -o size=$2 small "$out" || exit 99; shift 2; "$@"; code=$?; ls -A "$out"; exit $code'
)


def build(top):
    return image(top, {**SKELETON, **_FILES}, {"alice": "/home/alice", "ollama": "/var/lib/ollama", "daemon": "/"})


def run_live(host, *argv):
    """Run a command of doubleagent.py with `host`, from `build`, as its whole world."""
    support.need_posix("chroot")
    become_root = [support.need("unshare"), "-r"] if os.geteuid() else []
    if subprocess.call([*become_root, sys.executable, "-c", "import os; os.chroot('.')"], cwd=str(host)):
        support.unavailable("chroot is not allowed here")
    command = [*become_root, sys.executable, "-B", "-c", _IN_CHROOT, str(support.ROOT), str(host), *argv]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return support.Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def check_collection(done):
    assert {path: row["user"] for path, row in done.rows.items()} == {
        "/home/alice/.claude/history.jsonl": "alice",
        "/var/lib/ollama/.ollama/history": "ollama",
        "/var/lib/docker/volumes/hermes/_data/state.db": "docker",
        "/srv/app/CLAUDE.md": "alice",
        "/opt/tool/AGENTS.md": "",
    }
    described = [done.summary[key] for key in ("mode", "root", "hostname", "hostname_source", "notes")]
    assert described == ["live", "/", os.uname().nodename, "host", []]


def check_inventory(result):
    head, *agents = map(json.loads, result.out.splitlines())
    assert (head["mode"], head["users_scanned"], head["docker_volumes"]) == ("live", 2, 1)
    assert [line["user"] for line in agents] == ["alice", "ollama", "docker"]


def in_namespace(shell_code, *argv, environment=None):
    """Run shell code in a mount namespace of its own. It exits with 99 if it may not mount."""
    support.need_posix("a mount namespace")
    line = [support.need("unshare"), "-rm", "sh", "-c", shell_code, "sh", *map(str, argv)]
    done = subprocess.run(line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, timeout=300)
    if done.returncode == 99 or done.stderr.startswith(b"unshare:"):
        support.unavailable("a mount namespace is not allowed here")
    return support.Result(done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8", "replace"))


def on_a_small_disk(size, out, line, environment):
    """Run a command with a disk of that size at `out`. What is left there is listed after the command's output."""
    out.mkdir()
    return in_namespace(_ON_A_SMALL_DISK, out, size, *line, environment=environment)
