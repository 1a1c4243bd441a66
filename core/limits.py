"""The stated limits that keep hostile or broken evidence from exhausting the analyst's machine."""

from typing import NamedTuple

MIB = 1 << 20
GIB = 1 << 30


class Limits(NamedTuple):
    """Each field is lifted by the option of the same name: `max_line_mib` by `--max-line-mib`."""

    max_line_mib: int = 32
    max_document_mib: int = 256
    max_depth: int = 400
    max_decompressed_mib: int = 4096
    max_expanded_gib: int = 200
    max_members: int = 20_000_000
    max_stall_seconds: int = 600


class LimitError(ValueError):
    """Something is past a limit. The message names the option that lifts it."""

    def __init__(self, what: str, field: str, value: int) -> None:
        super().__init__(what, field, value)

    def __str__(self) -> str:
        what, field, value = self.args
        return f"{what} is over the limit of --{field.replace('_', '-')} {value}; raise it to read this"
