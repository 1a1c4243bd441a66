"""Message content, in the shapes that model APIs use, as plain text."""

import base64
import binascii
import hashlib
import json
import re
from typing import Any, Callable, Dict, Optional

from ..formats.text import from_utf8

_DATA_URL = re.compile(r"data:([\w.+/-]{0,100})(?:;[\w=-]{1,60}){0,4};base64,")
_PAYLOAD_HOLDERS = ("source", "inlineData", "inline_data", "image_url", "image", "file", "resource")
_MEDIA_TYPE_KEYS = ("media_type", "mediaType", "mimeType", "mime_type", "mime")
_PAYLOAD_KEYS = ("data", "blob", "base64", "url", "image_url", "image", "file_data")


def describe_bytes(data: bytes, media_type: str = "") -> str:
    return f"[{media_type or 'binary'}, {len(data)} bytes, sha256 {hashlib.sha256(data).hexdigest()}]"


def describe_base64(payload: str, media_type: str = "") -> str:
    """Type, size and SHA-256 of base64 data or a data URL. Anything else comes back as it is."""
    header = _DATA_URL.match(payload)
    try:
        data = base64.b64decode(payload[header.end() :] if header else payload, validate=True)
    except (binascii.Error, ValueError):
        return payload
    return describe_bytes(data, header.group(1) if header else media_type)


def _plain(value: Any) -> str:
    return describe_bytes(value) if isinstance(value, bytes) else str(value)


to_json: Callable[[Any], str] = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=_plain).encode


def text_of(content: Any) -> str:
    """Flatten a string, bytes, a block or a list of blocks. A shape that is not known is kept whole, as JSON."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return _block_text(content)
    if isinstance(content, bytes):
        return describe_bytes(content) if b"\0" in content else from_utf8(content)
    return to_json(content)


def _block_text(block: Dict[str, Any]) -> str:
    text = block.get("text")
    if isinstance(text, str) and (len(block) == 1 or str(block.get("type")).lower().endswith("text")):
        return text
    if text is None and block.keys() <= {"type", "text"} and str(block.get("type", "text")).endswith("text"):
        return ""
    for holder in (block, *map(block.get, _PAYLOAD_HOLDERS)):
        described = _payload(holder) if isinstance(holder, dict) else None
        if described:
            return described
    return to_json(block) if block else ""


def _payload(holder: Dict[str, Any]) -> Optional[str]:
    media_type = next((holder[key] for key in _MEDIA_TYPE_KEYS if isinstance(holder.get(key), str)), "")
    for payload in map(holder.get, _PAYLOAD_KEYS):
        if isinstance(payload, str) and payload and (media_type or payload.startswith("data:")):
            described = describe_base64(payload, media_type) if holder.get("type") != "text" else payload
            if described is not payload:
                return described
    return None


def required_text(value: Any) -> str:
    """A field that must be a string. Anything else raises, so that its record counts as damaged."""
    if not isinstance(value, str):
        raise TypeError("not a string")
    return value


def between(text: str, tag: str) -> Optional[str]:
    """What the first `<tag>` holds: up to the last `</tag>`, since the text inside may quote it, or to the end."""
    _, opened, rest = text.partition(f"<{tag}>")
    inside, closed, _ = rest.rpartition(f"</{tag}>")
    return None if not opened else inside if closed else rest


def dig(value: Any, *keys: Any) -> Any:
    """`value[keys[0]][keys[1]]...` for optional fields: None as soon as a step is missing or of another type."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and -len(value) <= key < len(value):
            value = value[key]
        else:
            return None
    return value
