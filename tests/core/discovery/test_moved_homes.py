"""Each variable of the catalog leads to its files, in an image, an archive of it and a deep collection alike."""

import re

import pytest
from doubleagent.core import catalog
from input_kit import detect, files_of, make

import support

CATALOG = catalog.load()
# For a variable that names a general directory: something in it that the catalog knows.
INSIDE = {
    ".config": "goose/a",
    ".local/share": "goose/a",
    ".local/state": "goose/a",
    ".cache": "goose/a",
    "tmp": "opencode/a",
}


def example(glob):
    return re.sub(r"\[(.)[^]]*]", r"\1", glob).replace("*", "a")


def moved_files(top):
    """A home's startup file, and a file under the value of each variable."""
    lines, paths = [], []
    for number, (agent, variable, below, stands_for) in enumerate(CATALOG.rows(catalog.VARIABLES)):
        value = f"{top}/v{number}"
        lines.append(f"export {variable}=/{value}\n")
        path = "/".join(filter(None, (value, example(below) if agent else INSIDE[stands_for])))
        if (below or stands_for).endswith((".db", ".sqlite", ".sqlite3")):
            paths += [path, path + "-wal"]
        else:
            is_file = not agent or below.endswith("*") or re.search(r"\w\.\w+$", below or stands_for)
            paths.append(path if is_file else path + "/a")
    return "".join(lines), paths


@pytest.mark.parametrize("top", ["data", "far/down/in/the/tree"])
@pytest.mark.parametrize("kind", ["directory", "tar", "collection"])
def test_every_variable(tmp_path, kind, top):
    profile, paths = moved_files(top)
    files = {"etc/passwd": "", "home/alice/.profile": profile, **dict.fromkeys(paths, "")}
    evidence = make(kind.replace("collection", "directory"), tmp_path, files)
    if kind == "collection":
        assert support.run("collect", "-q", "--deep", "-r", evidence, "-o", tmp_path / "out").code == 0
        evidence = next((tmp_path / "out").glob("*.tar.gz"))
    users = {path[1:]: user for user, _, path in files_of(detect(evidence))}
    # What lies in a temp directory is its owner's, whoever names the directory.
    assert users == {path: "" if path.endswith(INSIDE["tmp"]) else "alice" for path in paths}
