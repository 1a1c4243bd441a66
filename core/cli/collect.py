"""The `collect` command: archive what agents left on a host or an image, with a manifest of every path met."""

import argparse

from .. import catalog, terminal
from ..collect.options import CollectOptions


def run(args: argparse.Namespace) -> int:
    if args.list:
        terminal.write_bytes(catalog.load().text)
        return 0
    options = CollectOptions(**{name: value for name, value in vars(args).items() if name in CollectOptions._fields})
    # An inventory is often run under a console's time-out, so it does not pay for compiling the archiver.
    if args.inventory:
        from ..collect import inventory

        return inventory.run(options)
    from ..collect import collection

    return collection.run(options)
