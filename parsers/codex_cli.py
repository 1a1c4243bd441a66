"""Codex writes one rollout per thread, from the terminal, an editor or the desktop app. A database copy of each
conversation, a thread index and a prompt history outlive a deleted rollout. Where a release does not record the
commands of code mode, those that a script spells out have rows with no outcome, and may not have run.

A rollout shows what was asked, run and printed, and the approval and sandbox settings of each turn. It does not show
that a person approved a call, only that one was refused, and hook runs are not recorded. Releases around 0.57 stamp a
call when it ended, and the first ones store no time but the session's. `exec --ephemeral` leaves nothing. A command
that outlasts its call has a second result, with the rest of its output. The debug logs are not read.
"""

from ._codex import MCP_NAMES, TOOLS
from ._codex_stores import SKIPS, stores
from ._contract import Parser

PARSER = Parser(
    agent="codex-cli",
    validated="capture",
    checked_version="0.177.4",
    stores=stores(".codex", carves=True),
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=SKIPS,
)
