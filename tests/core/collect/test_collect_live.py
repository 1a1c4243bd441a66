"""Live mode, in a chroot with made-up users: it must never see the homes of the machine that runs the tests."""

import os
import shutil
import subprocess
import sys

import pytest

import live_host
import support
from collecting import Collection

pytestmark = pytest.mark.posix("chroot")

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
    return live_host.build(tmp_path / "host")


def run_live(host, *argv):
    become_root = [support.need("unshare"), "-r"] if os.geteuid() else []
    if subprocess.call([*become_root, sys.executable, "-c", "import os; os.chroot('.')"], cwd=str(host)):
        support.unavailable("chroot is not allowed here")
    command = [*become_root, sys.executable, "-B", "-c", IN_CHROOT, str(support.ROOT), str(host), *argv]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return support.Result(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.mark.parametrize("options", [[], ["--deep"]])
def test_a_live_collection(host, options):
    if options:  # the search of the disk would rightly find the decoy
        shutil.rmtree(str(host / "cases/home"))
    result = run_live(host, "collect", "-p", live_host.GIVEN_PROJECT, *options)
    live_host.check_collection(Collection(host / "cases", result))


def test_a_live_inventory(host):
    live_host.check_inventory(run_live(host, "collect", "--inventory"))


@pytest.mark.parametrize("option", ["-r", "-p"])
def test_an_empty_path_does_not_mean_this_host_or_folder(option, host):
    assert run_live(host, "collect", option, "") == (2, "", f"error: {option}: no directory is named\n")
