"""Live mode, in a chroot with made-up users: it must never see the homes of the machine that runs the tests."""

import json
import os
import shutil

import pytest
import scripts
import sh_kit
from sh_kit import every_shell

import support
from collecting import TRANSCRIPT, history, image

# Of this machine, only its programs and /dev/null are inside.
IN_CHROOT = """
top=$1; shift
mount --rbind /usr "$top/usr" && mount --bind /dev/null "$top/dev/null" || exit 99
exec chroot "$top" /bin/sh -c '[ -e /made-up ] && cd /cases && exec "$@"' sh "$@"
"""


@pytest.fixture
def host(tmp_path):
    files = {
        **dict.fromkeys(["made-up", "dev/null", "srv/app/CLAUDE.md", "opt/tool/AGENTS.md"], ""),
        **dict.fromkeys(["var/lib/ollama/.ollama/history", "Volumes/Big Disk/dora/.claude/settings.json"], ""),
        **dict.fromkeys(["cases/home/decoy/" + TRANSCRIPT, "var/lib/docker/volumes/hermes/_data/state.db"], ""),
        **{name: f"-> usr/{name}" for name in ("bin", "lib", "lib64")},
        "usr": None,
        "programs": None,
        "home/alice/.claude/history.jsonl": history("/srv/app"),
    }
    return image(tmp_path / "host", files, {"alice": "/home/alice", "ollama": "/var/lib/ollama", "daemon": "/"})


def run_live(shell, host, *options, **stand_ins):
    line, environment = scripts.command(shell, *options, folder=host / "programs")
    sh_kit.replace_programs(host / "programs", stand_ins)
    environment["DOUBLEAGENT_PATH"] = environment["DOUBLEAGENT_PATH"].replace(str(host), "")
    shutil.copy(str(scripts.SH), str(host / "collect.sh"))
    line[line.index(str(scripts.SH))] = "/collect.sh"
    environment["PATH"] += ":/usr/sbin"
    result = scripts.execute(
        [support.need("unshare"), "-rm", "sh", "-c", IN_CHROOT, "sh", str(host), *line], environment
    )
    if result.code == 99 or result.err.startswith("unshare:"):
        support.unavailable("a mount namespace is not allowed here")
    return result


@every_shell
def test_a_live_collection(shell, host):
    done = scripts.Collection(host / "cases", run_live(shell, host, "-p", "../opt/tool"))
    assert {path: row["user"] for path, row in done.rows.items()} == {
        "/home/alice/.claude/history.jsonl": "alice",
        "/var/lib/ollama/.ollama/history": "ollama",
        "/var/lib/docker/volumes/hermes/_data/state.db": "docker",
        "/srv/app/CLAUDE.md": "alice",
        "/opt/tool/AGENTS.md": "",
    }
    assert [done.summary[key] for key in ("mode", "root", "hostname", "notes")] == [
        "live",
        "/",
        os.uname().nodename,
        [],
    ]


@every_shell
def test_a_live_inventory(shell, host):
    head, *agents = map(json.loads, run_live(shell, host, "--inventory").out.splitlines())
    assert (head["mode"], head["users_scanned"], head["docker_volumes"]) == ("live", 2, 1)
    assert [line["user"] for line in agents] == ["alice", "ollama", "docker"]


def test_macos_accounts_come_from_dscl(host):
    stand_ins = {
        "uname": '[ "$1" = -s ] && echo Darwin || echo mac',
        "dscl": "echo '_www      /var/empty'; echo 'dora      /gone /Volumes/Big Disk/dora'",
    }
    done = scripts.Collection(host / "cases", run_live("bsd", host, **stand_ins))
    assert (done.summary["platform"], done.summary["users"]) == ("darwin", ["alice", "ollama", "dora"])
    assert done.rows["/Volumes/Big Disk/dora/.claude/settings.json"]["user"] == "dora"


def test_without_an_answer_from_getent_it_warns_and_reads_passwd(host):
    done = scripts.Collection(host / "cases", run_live("dash", host, "-q", getent="exit 3"))
    assert done.summary["users"] == ["alice", "ollama"]
    assert done.err == "WARNING: homes may be missing: getent passwd: exit status 3\n"
