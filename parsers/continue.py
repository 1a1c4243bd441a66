"""Continue's CLI and editor extensions keep one JSON file per session. No message has a time of its own, so every
row borrows the time at which the session was first saved.

The CLI stores no reasoning and no permission mode, and calls a failed command done if it wrote nothing to stderr.
Compaction and rewinding destroy the earlier turns; the input history and the logs may still hold parts of them. A fork
is recognised only where its copied turns include a tool call. The CLI does not mark which tools are MCP tools.
"""

from . import _continue
from ._contract import Parser

PARSER = Parser(
    agent="continue",
    validated="capture",
    checked_version="1.5.47",
    stores=_continue.stores(".continue"),
    tools=_continue.TOOLS,
    skips=_continue.SKIPS,
)
