"""The `verify` command: whether a collection still is what its sidecar and manifest say."""

import argparse

from ..collect import verify
from . import arguments


def run(args: argparse.Namespace) -> int:
    return verify.run(args.input, arguments.limits(args), args.work_dir)
