"""Qoder's CLI and Qoder Work keep Claude Code's transcripts, with subagents, hooks and MCP servers. They do not show
whether a person or a script gave a prompt. The editor's own chats are collected, and are a gap.
"""

from typing import Any, Dict, Iterator

from ._claude import TOOLS, Record, Transcript, Verdict, approval_of, read_settings
from ._claude_forks import without_entrypoint
from ._claude_stores import SKIPS, stores
from ._content import dig
from ._contract import IGNORE, Events, Parser, Session, Source, Store
from ._settings import providers_setting, standing_permission

# A command that ran out of time or was left running is not marked as an error.
_UNFINISHED = {"cancelled": "error", "backgrounded": ""}


class QoderTranscript(Transcript):
    def judge(self, tool: str, record: Record, block: Record, text: str) -> Verdict:
        record = _of_one_result(record, block)
        outcome, exit_code, approval = super().judge(tool, record, block, text)
        if record.get("toolDenialKind") == "user-rejected":
            return "denied", None, approval
        if tool != "Bash" or outcome == "denied":
            return outcome, exit_code, approval
        kind, stored = (dig(record, "toolUseResult", name) for name in ("kind", "exitCode"))
        if type(stored) is int:
            return "error" if stored else outcome, stored, approval
        return _UNFINISHED.get(str(kind), outcome), exit_code, approval


def _of_one_result(record: Record, block: Record) -> Record:
    """A record with several results lists what it knows of them, in their order."""
    blocks = dig(record, "message", "content")
    if len(blocks) == 1:
        return record
    index = blocks.index(block)
    return {**record, **{name: dig(record, name, index) for name in ("toolUseResult", "toolDenialKind")}}


def on_directories(transcript: Transcript, record: Dict[str, Any]) -> Events:
    folders = record["directories"]
    yield transcript.session_of(record).system(
        "other", folders, name=record["type"], key=(record["sessionId"], "folders")
    )


def on_leaf(transcript: Transcript, record: Dict[str, Any]) -> Events:
    if record.get("rewound"):
        session, time = transcript.session_of(record), record.get("timestamp")
        text = f"The conversation went back to {record['leafUuid'] or 'its start'}; what followed was left behind."
        yield session.system("session", text, time, key=(session.id, "rewind", time), target="rewind")


_ADDED = {
    "active-leaf": on_leaf,
    "workspace-directories": on_directories,
    **dict.fromkeys(("runtime-config", "token-stats"), IGNORE),
}


def _records(source: Source) -> Iterator[Record]:
    """Prompts are marked as a human's whoever gave them, and so are some of the program's own."""
    for record in without_entrypoint(source):
        if dig(record, "origin", "kind") == "human":
            del record["origin"]
        yield record


def read_transcript(source: Source) -> Events:
    return QoderTranscript(source).read(_records(source), _ADDED)


def _default_mode(session: Session, name: str, mode: Any) -> Events:
    yield standing_permission(session, name, mode, approval_of(mode))


_SETTINGS = {"general.defaultPermissionMode": _default_mode, "modelConfigs.customModels": providers_setting}

PARSER = Parser(
    agent="qoder",
    validated="source",
    checked_version="1.1.52",
    stores=[
        *stores("qoder", read_transcript, settings=_SETTINGS),
        Store("SharedClientCache/cli/settings.json", lambda source: read_settings(source, _SETTINGS)),
    ],
    tools=TOOLS,
    skips=SKIPS,
)
