"""`Event` is one thing that happened, as a Session made it. The two tuples list the actions that it may have."""

from ..core.contract.event import CALL_ACTIONS, SYSTEM_ACTIONS, Event, Events

__all__ = ["CALL_ACTIONS", "SYSTEM_ACTIONS", "Event", "Events"]
