"""One step of a task, as either of its two files tells it."""

from typing import Any, Optional

from ._content import text_of
from ._contract import Source


class Step:
    """`kind` is prompt, reply, thought, call, result, or the action of a system row."""

    def __init__(self, source: Source, kind: str, text: Any, time: Any, model: Any = "", name: str = "") -> None:
        self.kind = kind
        self.text = text  # for a call, its arguments
        self.time = time
        self.model = model
        self.name = text_of(name)  # a call's tool, or a system row's target
        self.call_id: Any = ""
        self.asked: Optional[bool] = None  # whether the interface put the call to the person
        self.failed = False
        self.result: Optional[Step] = None
        self.place = source.hold(None)
