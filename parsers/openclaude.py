"""OpenClaude is a fork of Claude Code for other models, and keeps the same transcripts, prompt history, hooks, MCP
servers and scheduled tasks. An exit code is stored only for a failed command.
"""

from typing import Any, Dict

from ._claude import TOOLS, Transcript
from ._claude_stores import SKIPS, stores
from ._content import to_json
from ._contract import IGNORE, Events, Parser


def on_note(transcript: Transcript, record: Dict[str, Any]) -> Events:
    yield transcript.session_of(record).system("other", to_json(record), record.get("timestamp"), name=record["type"])


_ADDED = {
    **dict.fromkeys(("goal-state", "session-branch", "task-summary", "marble-origami-commit"), on_note),
    **dict.fromkeys(("speculation-accept", "marble-origami-snapshot"), IGNORE),
}

PARSER = Parser(
    agent="openclaude",
    validated="source",
    checked_version="0.29.1",
    stores=stores("openclaude", lambda source: Transcript(source).read(added=_ADDED)),
    tools=TOOLS,
    skips=SKIPS,
)
