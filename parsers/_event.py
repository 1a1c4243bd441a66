"""One thing that happened, as a parser found it. Made by a Session; the framework turns it into a row."""

from ..core.contract.event import CALL_ACTIONS, SYSTEM_ACTIONS, Event, Events

__all__ = ["CALL_ACTIONS", "SYSTEM_ACTIONS", "Event", "Events"]
