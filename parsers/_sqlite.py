"""`Database` is what `source.database()` gives. Parsers write no SQL, so that `--recover` serves them all."""

from ..core.sqlite.database import Database

__all__ = ["Database"]
