"""What Twinny keeps apart from its chats: a record of each reply's changes, a log, and a gateway's recordings."""

import re
from typing import Any, Dict

from ._chat import openai_message, outline
from ._content import dig, maybe_json, text_of
from ._contract import Events, Session, Source

_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+) \[\w+\] Chat command( skipped)?: (.*)")


def read_changes(source: Source) -> Events:
    record = source.json()
    files = [item for item in record["files"] if item.get("path")]
    summary = [{name: item.get(name) for name in ("path", "status", "undone")} for item in files]
    text = f"reply {record.get('id')} changed files\n{outline(summary)}"
    session = Session(source, project=record.get("root"))
    yield session.system(
        "other", text, record.get("createdAt"), target=[item["path"] for item in files], name="changes"
    )


def read_log(source: Source) -> Events:
    session = Session(source)

    def on_line(line: str) -> Events:
        match = _LOG_LINE.match(line)
        if match:
            time, skipped, command = match.groups()
            outcome = "denied" if skipped else ""
            yield session.call(
                "command", "", {"command": command}, time, action="shell", target=command, twin=command, outcome=outcome
            )

    return source.each(source.lines(), on_line)


def read_recordings(source: Source) -> Events:
    records = source.jsonl() if source.name.endswith(".jsonl") else source.database().rows("recordings")
    return source.each(records, _on_recording, source)


def _on_recording(source: Source, record: Dict[str, Any]) -> Events:
    """Each request repeats its conversation, so only what follows the last reply is new. Completions are not chat."""
    messages = dig(maybe_json(record["request"]), "messages")
    if not messages:
        return
    session = Session(source, record.get("id"), model=record.get("model"), started="remote")
    time = record.get("ts") or record.get("at")
    start = max((index + 1 for index, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    for message in messages[start:]:
        if message["role"] != "system":
            yield from openai_message(session, message, time)
    response = maybe_json(record.get("response"))
    reply = dig(response, "choices", 0, "message")
    if reply:
        yield from openai_message(session, {"role": "assistant", **reply}, time)
    else:
        yield session.assistant(text_of(dig(response, "content") or dig(response, "text") or response), time)
