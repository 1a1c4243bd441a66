"""Evidence is listed, examined and opened only through core/fs, so that a reader of disks can stand in for the OS."""

import ast
import re

import pytest

import support

DIRECT = re.compile(
    r"(?:io\.)?open|open_evidence|glob\.i?glob|(?:pathlib|shutil)\..*"
    r"|os\.(?:[lf]?stat|listdir|scandir|f?walk|readlink|open|access)"
    r"|os\.path\.(?:is(?:dir|file|link|mount)|l?exists|realpath|samefile|get[a-z]+|split|dirname|basename|join)"
)
# The calls that each file may make, none of them on what lies inside an input.
ALLOWED = {
    # programs and the zone database of this machine
    "discovery/accounts": "os.path.isfile os.path.join",
    "discovery/zones": "open os.listdir os.path.dirname os.path.isdir os.path.join",
    # our own outputs and scratch files
    "collect/output": "open os.path.isdir os.path.join os.path.lexists shutil.copyfileobj",
    "collect/verify_contents": "os.path.join",
    "collect/fleet": "open os.listdir os.path.dirname os.path.exists os.path.isdir os.path.isfile os.path.join",
    # what kind of thing the analyst named, and what lies beside an archive; `open` is for the unpacked copies
    "collect/verify": "os.path.isdir os.path.isfile",
    "inputs/host_archives": "os.path.isdir os.path.isfile os.path.join",
    "inputs/opening": "os.stat",
    "inputs/unpack": "open os.path.isfile",
}


def dotted(node):
    return f"{dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "?")


def direct_calls(source):
    """Any mention counts, since a function can also be handed to `map` or imported under its last name."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        names.add(dotted(node))
        if isinstance(node, ast.ImportFrom):
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return sorted(filter(DIRECT.fullmatch, names))


def test_only_the_file_system_calls_the_operating_system():
    found = {
        f"{folder}/{path.stem}": " ".join(direct_calls(path.read_bytes()))
        for folder in ("discovery", "inputs", "collect", "disk")
        for path in (support.ROOT / "core" / folder).glob("*.py")
    }
    assert {name: calls for name, calls in found.items() if calls} == ALLOWED


@pytest.mark.parametrize("source", ["os.lstat(p)", "map(os.path.isdir, p)", "from os import scandir", "open(p)"])
def test_each_way_to_make_a_call_is_seen(source):
    assert len(direct_calls(source)) == 1
