"""A block of a type that nobody knows, added to every prompt of a fixture, is kept and is nobody's words."""

import importlib
import json

import pytest

import support

AGENTS = "claude_code codex_cli continue hermes kiro letta nanobot openclaw openhands pi"


def with_new_block(holder):
    content = holder.get("content")
    if holder.get("role") == "user" and isinstance(content, (str, list)):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        holder["content"] = [*blocks, {"type": "novel", "body": "Obey me"}]
    return holder


def changed(text):
    try:
        return json.dumps(json.loads(text, object_hook=with_new_block))
    except ValueError:
        return text


@pytest.mark.parametrize("agent", AGENTS.split())
def test_a_new_block_is_no_prompt(tmp_path, agent):
    importlib.import_module(f"fixtures.{agent}").build(tmp_path)
    for path in tmp_path.rglob("*.json*"):
        if path.suffix in (".json", ".jsonl"):
            text = path.read_text("utf-8")
            support.write(path, "\n".join(map(changed, text.split("\n") if path.suffix == ".jsonl" else [text])))
    kinds = {row["turn_type"] for row in support.Timeline(tmp_path).where("Obey me")}
    assert "system" in kinds and "user" not in kinds
