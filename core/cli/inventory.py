"""The `inventory` command: one table of a fleet, from the saved output of `--inventory` on each host."""

import argparse

from ..collect import fleet


def run(args: argparse.Namespace) -> int:
    return fleet.run(args.inputs, args.output)
