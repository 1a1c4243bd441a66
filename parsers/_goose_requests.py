"""Goose's log of its latest model calls. Each repeats a whole conversation, and names no session."""

import re
from typing import Any, Dict, List

from ._chat import anthropic_message, openai_message
from ._content import dig, text_of
from ._contract import Events, Session, Source
from ._goose_messages import BLOCKS, CONTINUATIONS, Conversation, judge, with_editor_action
from ._transcripts import fingerprint

_INJECTED = re.compile(r"<(info-msg|turn-context)>.{0,20000}?</\1>", re.DOTALL)


def read_requests(source: Source) -> Events:
    log = _Log(source)
    for event in log.chat.repeats.keyed(log.events(), "request"):
        if event:
            event.key = (log.opening, event.key)
            with_editor_action(event)
        yield event


class _Log:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.chat = Conversation(source)
        self.opening = ""  # tells this conversation from those in the other logs
        self.reply: List[str] = []

    def events(self) -> Events:
        yield from self.source.each(self.source.jsonl(), self._on_line)
        yield self.chat.assistant("".join(self.reply))

    def _on_line(self, record: Dict[str, Any]) -> Events:
        if "input" in record:
            self.chat.model = dig(record, "model_config", "model_name")
            yield from self._on_request(record["input"])
        elif self.opening:
            yield from self.source.each(dig(record, "data", "content") or (), self._on_chunk)

    def _on_chunk(self, block: Dict[str, Any]) -> Events:
        if block["type"] == "text":
            self.reply.append(text_of(block))
            self.source.used()
        elif block["type"] == "toolRequest":
            yield from BLOCKS["toolRequest"](self.chat, None, block)

    def _on_request(self, request: Dict[str, Any]) -> Events:
        if not request.get("tools"):
            return  # Goose's own question, for a title or a summary
        if "messages" not in request:
            self.source.unknown("request:" + ",".join(sorted(request)))
            return
        messages = request["messages"]
        instructions = [item.get("content") for item in messages if item["role"] in ("system", "developer")]
        self.chat.is_subagent = "specialized subagent" in text_of([request.get("system"), *instructions])[:300]
        first = next((item.get("content") for item in messages if item["role"] == "user"), "")
        self.opening = fingerprint(_INJECTED.sub("", text_of(first)).strip())
        yield from self.source.each(zip(messages, [*messages[1:], {}]), self._on_message, ref="input.messages")

    def _on_message(self, pair: Any) -> Events:
        message, following = pair
        content = message.get("content")
        if text_of(following.get("content")).startswith(CONTINUATIONS):
            yield self.chat.remark("compaction", content, None)
        elif message["role"] not in ("system", "developer") and not text_of(content).startswith(CONTINUATIONS):
            has_blocks = isinstance(content, list) and all(dig(block, "type") != "image_url" for block in content)
            is_anthropic = has_blocks and message["role"] != "tool" and "tool_calls" not in message
            read = anthropic_message if is_anthropic else openai_message
            yield from read(self.chat, message, judge=judge, prompt=self._on_prompt)

    def _on_prompt(self, session: Session, text: str, time: Any, _key: Any) -> Events:
        text = _INJECTED.sub("", text).strip()
        yield self.chat.remark("context", text, time, "agent") if self.chat.is_subagent else session.user(text, time)
