"""Claude Code: transcripts with subagents and permission decisions, typed-prompt history, hooks, MCP servers and
scheduled tasks. An exit code is stored only for a failed command, and 1.x records no permission mode.
Before 2.1.328, a call that the person stopped while it ran cannot be told from one they refused: both are `denied`.

A resume or fork copies records under their own `uuid`, which is therefore the key. Transcripts are purged at a start
30 days after their last use, unless `cleanupPeriodDays` says otherwise; `history.jsonl` is not.
"""

from . import _claude_history as history
from . import _claude_settings as settings
from ._claude_tools import TOOLS
from ._claude_transcript import SIGNATURE, Transcript, is_claude_record, read_with_parent
from ._contract import Group, Parser, Store

_POLICY = ("managed-settings.json", "managed-settings.d/*.json")
_LEFTOVERS = ("file-history/*/*", "todos/*.json", "tasks/*/*", "session-env/*/*", "projects/*/*/tool-results/*")

PARSER = Parser(
    agent="claude-code",
    validated="capture",
    stores=[
        Store(("projects/*/*/subagents/**/agent-*.jsonl", "projects/*/agent-*.jsonl"), read_with_parent),
        Store(
            "projects/*/*.jsonl",
            lambda source: Transcript(source).read(),
            signature=SIGNATURE,
            confirms=is_claude_record,
        ),
        Store((".claude*/history.jsonl", "/history.jsonl"), history.read, rank=2, secondary=True),
        Group(_LEFTOVERS, history.read_leftovers, lambda _: "all", secondary=True),
        Store(".claude.json", settings.read_state),
        Store((".claude.json.backup*", ".claude.json.corrupted*"), settings.read_state, secondary=True),
        Store(
            (".claude*/settings.json", ".claude*/settings.local.json", "/settings.json", *_POLICY),
            settings.read_settings,
        ),
        Store(("/.mcp.json", "managed-mcp.json", "plugins/cache/**/.mcp.json"), settings.read_mcp),
        Store("plugins/cache/**/hooks/hooks.json", settings.read_hooks),
        Store(".claude*/scheduled_tasks.json", settings.read_schedule),
    ],
    tools=TOOLS,
    skips=("mcp-logs-*/*.jsonl", "sessions/*.json", "subagents/**", "telemetry/**"),
    retention_days=30,
)
