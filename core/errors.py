"""The one error that ends a command."""

import os

from .real_files import reason
from .windows import plain


class Fatal(Exception):
    """Bad usage, or an input or output that cannot be opened. Printed as `error: <message>`, with exit code 2."""

    @classmethod
    def from_os(cls, error: OSError, path: str = "") -> "Fatal":
        """`<path>: <reason>`, naming the file that the operating system named, else `path`."""
        named = plain(os.fsdecode(error.filename)) if isinstance(error.filename, (str, bytes)) else path
        return cls(f"{named}: {reason(error)}" if named else reason(error))


def is_full_disk(error: Exception) -> bool:
    """By its words, since they are all that is left of the cause in an error from SQLite or from another step."""
    return reason(error).endswith(("no space left on device", "disk quota exceeded", "disk is full"))
