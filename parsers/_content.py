"""Message content as plain text, fields that may be missing, and bytes as text."""

from ..core.contract.content import between, describe_base64, describe_bytes, dig, required_text, text_of, to_json
from ..core.formats.strict_json import maybe_json
from ..core.formats.text import chunks_of, decode, from_utf8, utf8_stream

__all__ = [
    "between",
    "chunks_of",
    "decode",
    "describe_base64",
    "describe_bytes",
    "dig",
    "from_utf8",
    "maybe_json",
    "required_text",
    "text_of",
    "to_json",
    "utf8_stream",
]
