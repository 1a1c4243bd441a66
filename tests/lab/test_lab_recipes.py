"""Every recipe is whole, and none is played outside the lab's namespaces. No agent is run."""

import json

import host
import pytest
import recipe_book


@pytest.mark.parametrize("name", recipe_book.names())
def test_a_recipe_has_what_its_scenarios_need(name):
    recipe = recipe_book.load(name)
    needed = {"AGENT", "VERSION", "PACKAGE", "setup", "tool", "turn"}
    for scenario in recipe.SCENARIOS:
        if "forbidden" in json.loads((recipe_book.FOLDER.parent / f"scenarios/{scenario}.json").read_bytes()):
            needed.add("equip")
    assert needed - set(vars(recipe)) == set()


@pytest.mark.parametrize("pid, inner", [(77, ["net:2", "mnt:2"]), (1, ["net:1", "mnt:2"])])
def test_no_host_is_built_in_a_namespace_of_the_real_machine(monkeypatch, pid, inner):
    with monkeypatch.context() as patch:
        patch.setattr(host.os, "getpid", lambda: pid)
        patch.setattr(host, "namespaces", lambda: inner)
        patch.setattr(host, "subprocess", None)  # so that a broken guard mounts nothing
        with pytest.raises(SystemExit, match="not in namespaces of its own"):
            host.build(None, ["net:1", "mnt:1"])
