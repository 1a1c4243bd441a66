"""Live mode, in a chroot with made-up users: it must never see the homes of the machine that runs the tests."""

import shutil

import pytest

import live_host
from collecting import Collection

pytestmark = pytest.mark.posix("chroot")


@pytest.fixture
def host(tmp_path):
    return live_host.build(tmp_path / "host")


@pytest.mark.parametrize("options", [[], ["--deep"]])
def test_a_live_collection(host, options):
    if options:  # the search of the disk would rightly find the decoy
        shutil.rmtree(str(host / "cases/home"))
    result = live_host.run_live(host, "collect", "-p", live_host.GIVEN_PROJECT, *options)
    live_host.check_collection(Collection(host / "cases", result))


def test_a_live_inventory(host):
    live_host.check_inventory(live_host.run_live(host, "collect", "--inventory"))


@pytest.mark.parametrize("option", ["-r", "-p"])
def test_an_empty_path_does_not_mean_this_host_or_folder(option, host):
    assert live_host.run_live(host, "collect", option, "") == (2, "", f"error: {option}: no directory is named\n")
