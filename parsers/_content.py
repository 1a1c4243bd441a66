"""Message content, in the shapes that model APIs use, as plain text."""

from ..core.contract.content import between, describe_base64, describe_bytes, dig, required_text, text_of, to_json

__all__ = ["between", "describe_base64", "describe_bytes", "dig", "required_text", "text_of", "to_json"]
