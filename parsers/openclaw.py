"""OpenClaw: transcripts in SQLite and in the older files, archives of deleted sessions, the channel and sender of each
prompt, approvals, schedules and who may give orders. It masks secrets before storing, so a stored command can differ
from the one that ran, and an incognito session is never written.

Where a transcript is gone, the search index and the trajectory give what they kept. The log in the temp folder is not
read: it prints replies with nothing to tell them from other console output. In older releases the sender is named only
inside the prompt's own text. Their files cannot be told from pi's by content, so `--carve` reports them as pi's.
"""

from ._contract import Parser
from ._openclaw import MCP_NAMES, SKIPS, STORES, TOOLS

PARSER = Parser(
    agent="openclaw",
    validated="capture",
    checked_version="2026.9.6",
    stores=STORES,
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=SKIPS,
    retention_days=30,
)
