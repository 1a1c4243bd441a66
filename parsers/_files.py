"""Opening evidence without changing it, following it or hanging on it."""

from ..core.real_files import Row, Unreadable, reason

__all__ = ["Row", "Unreadable", "reason"]
