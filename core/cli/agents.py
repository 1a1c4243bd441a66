"""The `catalog` command: the paths that the tool knows, or the agents and their parsers."""

import argparse
from typing import List, Tuple

from .. import catalog, terminal
from ..contract.declarations import VALIDATION
from ..timeline.plugins import Plugins, is_working


def run(args: argparse.Namespace) -> int:
    if not args.agents:
        terminal.write_bytes(catalog.load().text)
        return 0
    plugins = Plugins(catalog.load().agents)
    terminal.table(("AGENT", "PARSER", "VALIDATED ON", "NOTE"), rows(plugins))
    for problem in plugins.problems:
        terminal.say(f"problem: {problem}")
    return 0


def rows(plugins: Plugins) -> List[Tuple[str, str, str, str]]:
    """Each agent, its parser's file, what that was validated on, and why there is nothing to parse."""
    found = []
    for agent in plugins.agents():
        working = {name: parser for name, parser in plugins.own(agent).items() if is_working(parser)}
        files = ", ".join(f"{name}.py" for name in working)
        validated = ", ".join(VALIDATION.get(parser.validated, "nothing") for parser in working.values())
        found.append((agent, files or "none", validated or "-", plugins.describe(agent)[1]))
    return found
