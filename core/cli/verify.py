"""The `verify` command: whether a collection still is what its sidecar and manifest say."""

import argparse
import os
from typing import List

from .. import terminal
from ..collect import verify
from ..errors import Fatal, is_full_disk
from . import arguments, batches

_SIDECAR = ".sha256"


def run(args: argparse.Namespace) -> int:
    members = batches.members(args.input)
    if not members:
        return verify.run(args.input, arguments.limits(args), args.work_dir)
    members += _gone(args.input, members)
    failed = [path for path in members if not _passes(path, args)]
    total = terminal.plural(len(members), "input")
    terminal.say(f"FAILED: {len(failed):,} of {total}: {', '.join(failed)}" if failed else f"OK: all of {total}")
    return 1 if failed else 0


def _gone(top: str, members: List[str]) -> List[str]:
    """The archives of which only the sidecar is left."""
    folders = sorted({os.path.join(top, ""), *(os.path.join(os.path.dirname(path), "") for path in members)})
    sidecars = (folder + name for folder in folders for name in sorted(os.listdir(folder)) if name[0] != ".")
    named = (path[: -len(_SIDECAR)] for path in sidecars if path.endswith(_SIDECAR))
    return [path for path in named if "_agent-artifacts." in os.path.basename(path) and not os.path.exists(path)]


def _passes(path: str, args: argparse.Namespace) -> bool:
    terminal.say(f"input: {path}")
    try:
        code = verify.run(path, arguments.limits(args), args.work_dir)
    except Fatal as error:
        if is_full_disk(error):
            raise
        terminal.say(f"FAILED: {error}")
        code = 1
    terminal.say()
    return not code
