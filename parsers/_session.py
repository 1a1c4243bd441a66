"""`Session` makes events. It holds what is true of a conversation so far, and joins results to their calls."""

from ..core.contract.session import Session

__all__ = ["Session"]
