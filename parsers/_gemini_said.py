"""What a project's Gemini CLI or Qwen Code transcripts say, for telling copies that have neither id nor time."""

import contextlib
from typing import Any, Dict, Iterator, List

from . import _gemini_parts as parts
from ._content import dig, text_of, to_json
from ._contract import Source, Unreadable
from ._gemini_project import folder_of


def fingerprint(part: parts.Part) -> int:
    """What a part says, whatever its id and time. A hash, so that a long transcript need not be held."""
    call = part.get("functionCall")
    return hash(to_json([call.get("name"), call.get("args") or {}]) if call else parts.part_text(part).strip())


def transcribed(near: Source, before: str = "") -> Iterator[int]:
    """The fingerprint of each part in the transcripts of a file's project, or of those stamped `before` a time."""
    for transcript in near.find([f"{folder_of(near)}/chats/*.json*", "projects/*/chats/*.jsonl"]):
        # Its damage is reported where it is read as a transcript.
        with contextlib.suppress(OSError, Unreadable, ValueError, TypeError, AttributeError):
            source = transcript.peek()
            for record in source.jsonl() if source.name.endswith("l") else source.json().get("messages"):
                for message in dig(record, "$set", "messages") or [record]:
                    if not before or text_of(message.get("timestamp")) < before:
                        yield from map(fingerprint, _parts_in(message))


def _parts_in(message: Dict[str, Any]) -> List[parts.Part]:
    calls = [{"functionCall": call} for call in message.get("toolCalls") or ()]
    return parts.parts_of(message.get("content") or dig(message, "message", "parts")) + calls
