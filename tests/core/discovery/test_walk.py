import os
import subprocess

import pytest
from doubleagent.core import catalog
from doubleagent.core.discovery import walk
from doubleagent.core.fs.root import Root

from collecting import image

CATALOG = catalog.Catalog(
    b"""# home artifacts
outer|.outer
outer|.outer-*
inner|.outer/inner
inner|.outer/store.db
inner|.outer/cache/kept
tool|.config/tool
tool|.config/Tool
tool|state.db
# excluded unless --full
.outer/cache
.outer/old.db
.config/tool/bin
"""
)


def walked(tmp_path, files, full=False, fold=None):
    root = Root(str(image(tmp_path, {os.path.normpath(f"home/{n}"): text for n, text in files.items()})))
    found = walk.walk(root, root.local("/home"), CATALOG.home, CATALOG, full=full, fold=fold)
    return [(f.kind, f.entry and f.entry.agent, f.relative) for f in found if f.kind != walk.MATCH]


def test_a_nested_entry_claims_its_files_once(tmp_path):
    assert walked(tmp_path, {".outer/a": "", ".outer/inner/b": "", "notes.txt": "", ".config/other/c": ""}) == [
        ("file", "outer", ".outer/a"),
        ("file", "inner", ".outer/inner/b"),
    ]


def test_an_exclusion_prunes_all_but_what_another_entry_names(tmp_path):
    files = {".outer/cache/blob": "", ".outer/cache/kept/a": ""}
    kept = ("file", "inner", ".outer/cache/kept/a")
    assert walked(tmp_path, files) == [("excluded", "outer", ".outer/cache"), kept]
    assert walked(tmp_path, files, full=True) == [("file", "outer", ".outer/cache/blob"), kept]


def test_sidecars_follow_their_database(tmp_path):
    names = ["state.db", "state.db-wal", "other.db", "other.db-wal", ".outer/old.db", ".outer/old.db-wal"]
    names += [".outer/store.db", ".outer/store.db-copy", ".outer/store.db-shm", ".outer/alone-wal"]
    assert walked(tmp_path, dict.fromkeys(names, "")) == [
        ("file", "tool", "state.db"),
        ("file", "tool", "state.db-wal"),
        ("file", "outer", ".outer/alone-wal"),
        ("excluded", "outer", ".outer/old.db"),
        ("excluded", "outer", ".outer/old.db-wal"),
        ("file", "inner", ".outer/store.db"),
        ("file", "inner", ".outer/store.db-shm"),
        ("file", "outer", ".outer/store.db-copy"),
    ]


@pytest.mark.posix("a disk that minds case")
def test_case_variants_on_a_disk_that_minds_case(tmp_path):
    found = walked(tmp_path, {".config/tool/a": "", ".config/Tool/a": "", ".config/TOOL/a": ""})
    assert found == [("file", "tool", ".config/Tool/a"), ("file", "tool", ".config/tool/a")]


def test_any_spelling_is_found_once_on_a_disk_that_ignores_case(tmp_path):
    assert walked(tmp_path, {".config/TOOL/a": "", ".config/TOOL/bin/b": ""}, fold=True) == [
        ("variant", "tool", ".config/TOOL"),
        ("file", "tool", ".config/TOOL/a"),
        ("excluded", "tool", ".config/TOOL/bin"),
    ]


@pytest.mark.posix("a disk that minds case")
def test_a_disk_ignores_case_if_it_answers_to_a_name_that_it_does_not_list(tmp_path, monkeypatch):
    root = Root(str(image(tmp_path, {".outer": None, ".OUTER": None})))
    assert not walk.ignores_case(root, root.top)
    monkeypatch.setattr(root, "listdir", lambda local: ["1", ".outer"])
    assert walk.ignores_case(root, root.top)


@pytest.mark.posix("a symbolic link on disk")
def test_links_to_dotfiles_in_the_home_are_read_as_the_directory(tmp_path):
    files = {".outer": "-> /home/dot/outer", ".config": "-> dot/config", "dot/outer/a": "", "dot/config/tool/b": ""}
    assert sorted(walked(tmp_path, files)) == [
        ("file", "outer", ".outer/a"),
        ("file", "tool", ".config/tool/b"),
        ("symlink", "outer", ".outer"),
    ]


@pytest.mark.posix("a symbolic link on disk")
def test_a_directory_reached_twice_is_read_once(tmp_path):
    files = {".outer/a": "", ".outer-old": "-> .outer", ".outer-1": "-> dot", ".outer-2": "-> dot", "dot/b": ""}
    assert [path for kind, _, path in walked(tmp_path, files) if kind == "file"] == [".outer/a", ".outer-1/b"]


@pytest.mark.posix("a symbolic link on disk")
def test_other_links_are_never_followed(tmp_path):
    links = {".outer-away": "-> /data", ".outer-home": "-> .", ".outer-gone": "-> nowhere", ".outer/keys": "-> ../.ssh"}
    found = walked(tmp_path, {**links, ".ssh/id": "", "../data/a": "", "state.db": "-> .ssh/id"})
    assert {path for kind, _, path in found if kind == "symlink"} == {*links, "state.db"}
    assert {path for kind, _, path in found if kind == "note"} == set(links)
    assert {kind for kind, _, _ in found} == {"symlink", "note"}


@pytest.mark.posix("mkdir -p and rm -r")
def test_a_tree_deeper_than_the_stack(tmp_path):
    deep = ".outer" + "/d" * 1500
    subprocess.run(["mkdir", "-p", str(tmp_path / "home" / deep)], check=True)
    try:
        assert walked(tmp_path, {deep + "/a": ""}) == [("file", "outer", deep + "/a")]
    finally:
        subprocess.run(["rm", "-rf", str(tmp_path / "home")], check=True)
