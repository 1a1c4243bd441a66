"""Store what this version writes and offers, for later versions to be tested against.

usage: freeze.py IMAGE      IMAGE is a copy of tests/example, at a path that may be published, such as /mnt/image

Then add `third_party/` by hand: a parser that uses what this version adds to the contract, an image, and its outputs.
"""

import inspect
import json
import os
import re
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parent.parent)]

import toolkit  # noqa: E402
from doubleagent.parsers import _contract  # noqa: E402

import doubleagent  # noqa: E402
import support  # noqa: E402

COMMANDS = ("detect", "timeline", "report", "show", "restore", "collect", "verify", "inventory", "catalog")
KEPT_OUTPUTS = (
    *("timeline.jsonl", "sessions.jsonl", "inventory.json", "findings.jsonl", "secrets.csv"),
    *("files.jsonl", "edits.jsonl", "components.jsonl", "installed.jsonl"),
)


def options():
    """Each command's options, as its help lists them."""
    helps = {command: support.run(command, "--help").out for command in COMMANDS}
    return {
        command: sorted(set(re.findall(r"(?m)(?:^  |, )(--?[a-z][\w-]*)", text))) for command, text in helps.items()
    }


def signatures():
    """The parameters of the public functions and of the parser contract, in order."""
    found = {name: getattr(doubleagent, name) for name in ("main", "detect", "timeline")}
    found.update((name, getattr(_contract, name)) for name in ("Parser", "Store", "Group", "Tool", "Session"))
    for owner in (_contract.Session, _contract.Source, _contract.Files):
        methods = ((name, value) for name, value in inspect.getmembers(owner) if inspect.isfunction(value))
        found.update((f"{owner.__name__}.{name}", value) for name, value in methods if name[0] != "_")
    return {name: list(inspect.signature(value).parameters) for name, value in found.items()}


def main(image):
    folder = HERE / doubleagent.__version__
    folder.mkdir()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        assert support.run("collect", "-r", image, "--deep", "-o", ".").code == 0
        (archive,) = Path().glob("*.tar.gz")
        assert support.run("report", archive, "-o", "out").code == 0
        support.write("inventory.txt", support.run("collect", "-r", image, "--inventory").out)
        assert support.run("inventory", "inventory.txt", "-o", "fleet.csv").code == 0
        for name in (archive, f"{archive}.sha256", "inventory.txt", "fleet.csv", *(f"out/{n}" for n in KEPT_OUTPUTS)):
            support.write(folder / name, Path(name).read_bytes())
        os.chdir(str(HERE))
    support.write(folder / "offered.json", json.dumps({"options": options(), "signatures": signatures()}) + "\n")
    helpers = {name: toolkit.describe(name) for name in toolkit.documented_names()}
    support.write(folder / "toolkit.json", json.dumps(helpers) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
