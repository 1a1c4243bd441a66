"""Protocol buffers without their schema: the caller knows what each field number means."""

from ..core.formats.protobuf import BYTES, FIXED32, FIXED64, GROUP_END, GROUP_START, VARINT, Message, Value, fields

__all__ = ["BYTES", "FIXED32", "FIXED64", "GROUP_END", "GROUP_START", "VARINT", "Message", "Value", "fields"]
