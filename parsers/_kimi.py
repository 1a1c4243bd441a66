"""What Kimi Code took over from Kimi CLI: the parts of a message, the history of typed input, and the settings."""

import re
from typing import Any, Dict, List, Optional

from ._content import text_of
from ._contract import Events, Session, Source, Store
from ._history import typed_input
from ._settings import grants, hook, mode, providers_setting, servers_setting, setting_rows, settings_store

Record = Dict[str, Any]

MODES = {"manual": "on", "yolo": "off", "auto": "off"}
HOOK_BLOCKED = "Blocked by PreToolUse hook"  # unless the hook gives a reason of its own
_FAILED = re.compile(r"Command failed with exit code: (-?\d{1,10})\.")


def exit_code_in(text: str) -> Optional[str]:
    """The agent's own notice comes after the output, which may quote another."""
    codes: List[str] = _FAILED.findall(text[-1000:])
    return codes[-1] if codes else None


def reply_part(session: Session, part: Record, time: Any = None, key: Any = None) -> Events:
    if part["type"] == "think":
        yield session.thinking(part["think"], time, key=key)
    elif part["type"] in ("text", "image_url", "audio_url", "video_url"):
        yield session.assistant(part, time, key=key)
    else:
        session.current_source.unknown(f"block:{part['type']}")


def _read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(source.jsonl(), lambda line: [typed_input(session, text_of(line["content"]), None)])


def _hooks(session: Session, _name: str, value: Any) -> Events:
    return (hook(session, item.get("event"), item) for item in value)


_SETTINGS = {
    "providers": providers_setting,
    "hooks": _hooks,
    "default_yolo": grants("off"),
    "default_permission_mode": mode(MODES),
    "permission.rules": grants(""),
}


def _read_config(source: Source) -> Events:
    return setting_rows(Session(source), source.config(), _SETTINGS)


def common_stores(folder: str) -> List[Store]:
    return [
        Store(f"{folder}/user-history/*.jsonl", _read_history, rank=2, secondary=True),
        Store((f"{folder}/config.toml", f"{folder}/config.json"), _read_config),
        settings_store(f"{folder}/mcp.json", {"mcpServers": servers_setting}),
    ]
