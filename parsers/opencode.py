"""OpenCode keeps sessions in a database, and older releases in one JSON file per part. Its event table keeps undone
turns, and its log keeps the commands of deleted sessions.

A row from the log is a permission check: it shows one simple command that was about to run, not that it ran. An MCP
call is told from a plugin's tool only by the server names in the home's settings. A slash command is stored as the
prompt that it expands to.
"""

from . import _crush
from ._contract import Parser, Store
from ._opencode import SKIPS, TOOLS, stores

PARSER = Parser(
    agent="opencode",
    validated="capture",
    checked_version="1.19.5",
    stores=[Store(".opencode/opencode.db", _crush.read_database), *stores("opencode")],
    tools=TOOLS,
    mcp_names="",
    skips=SKIPS,
)
