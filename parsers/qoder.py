"""Qoder's CLI and Qoder Work keep Claude Code's transcripts, with subagents, hooks and MCP servers. They do not show
whether a person or a script gave a prompt. The editor's own chats are collected, and are a gap.
"""

from typing import Any, Dict

from ._claude import TOOLS, Transcript, read_settings
from ._claude_forks import without_entrypoint
from ._claude_stores import SKIPS, stores
from ._contract import IGNORE, Events, Parser, Source, Store


def on_directories(transcript: Transcript, record: Dict[str, Any]) -> Events:
    folders = record["directories"]
    yield transcript.session_of(record).system(
        "other", folders, name=record["type"], key=(record["sessionId"], "folders")
    )


_ADDED = {
    "workspace-directories": on_directories,
    **dict.fromkeys(("runtime-config", "token-stats", "active-leaf"), IGNORE),
}


def read_transcript(source: Source) -> Events:
    return Transcript(source).read(without_entrypoint(source), _ADDED)


PARSER = Parser(
    agent="qoder",
    validated="source",
    checked_version="1.1.52",
    stores=[*stores("qoder", read_transcript), Store("SharedClientCache/cli/settings.json", read_settings)],
    tools=TOOLS,
    skips=SKIPS,
)
