"""Claude Code: transcripts with subagents and permission decisions, typed-prompt history, hooks, MCP servers and
scheduled tasks. An exit code is stored only for a failed command, and 1.x records no permission mode.
Before 2.1.328, a call that the person stopped while it ran cannot be told from one they refused: both are `denied`.
A hook that only progress records show has one row for each session, at its first run.

A resume or fork copies records under their own `uuid`, which is therefore the key. Transcripts are purged at a start
30 days after their last use, unless `cleanupPeriodDays` says otherwise; `history.jsonl` is not.
"""

from ._claude import TOOLS, read_transcript
from ._claude_stores import SKIPS, stores
from ._contract import Parser

PARSER = Parser(
    agent="claude-code",
    validated="capture",
    checked_version="2.1.358",
    stores=stores("claude", read_transcript, carves=True),
    tools=TOOLS,
    skips=SKIPS,
    retention_days=30,
)
