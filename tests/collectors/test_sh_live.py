"""Live mode, in a chroot with made-up users: it must never see the homes of the machine that runs the tests."""

import shutil

import pytest
import scripts
import sh_kit
from sh_kit import every_shell

import live_host
from collecting import image

# Of this machine, only its programs and /dev/null are inside.
IN_CHROOT = f"""
top=$1; shift
mount --rbind /usr "$top/usr" && mount --bind /dev/null "$top/dev/null" || exit 99
{live_host.ENTER}
"""


@pytest.fixture
def host(tmp_path):
    return image(live_host.build(tmp_path / "host"), {"Volumes/Big Disk/dora/.claude/settings.json": ""})


def run_live(shell, host, *options, **stand_ins):
    line, environment = scripts.command(shell, *options, folder=host / "programs")
    sh_kit.replace_programs(host / "programs", stand_ins)
    environment["DOUBLEAGENT_PATH"] = environment["DOUBLEAGENT_PATH"].replace(str(host), "")
    shutil.copy(str(scripts.SH), str(host / "collect.sh"))
    line[line.index(str(scripts.SH))] = "/collect.sh"
    environment["PATH"] += ":/usr/sbin"
    return live_host.in_namespace(IN_CHROOT, host, *line, environment=environment)


@every_shell
def test_a_live_collection(shell, host):
    live_host.check_collection(scripts.Collection(host / "cases", run_live(shell, host, "-p", live_host.GIVEN_PROJECT)))


@every_shell
def test_a_live_inventory(shell, host):
    live_host.check_inventory(run_live(shell, host, "--inventory"))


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
