"""The log of changes in which VS Code saves a chat. Replaying it also gives what the chat no longer holds."""

from typing import Any, Dict, List, Optional

from ._content import dig, text_of
from ._contract import Held, Source
from ._settings import list_of

_WHOLE, _SET, _PUSH, _REMOVE = range(4)
_LONGEST_GAP = 1000  # in a list, after the lines that filled it were lost
_DRAFT = ["inputState", "inputText"]


class Log:
    def __init__(self, source: Source) -> None:
        self.chat: Dict[str, Any] = {}
        self.requests: Dict[Any, Held] = {}  # all that it ever had, each at the line that added it
        self.drafts: List[Held] = []  # texts that were in the input box, and were not followed by a request
        self._source = source
        self._draft: Optional[Held] = None
        list(source.each(source.jsonl(), dict.fromkeys(range(4), self._apply), by="kind"))
        self._note(self.chat.get("requests"), keep_place=True)
        self.drafts += filter(None, [self._draft])

    def _apply(self, entry: Dict[str, Any]) -> None:
        kind, value = entry["kind"], entry.get("v")
        path = [] if kind == _WHOLE else list(entry["k"])
        if not path:
            self.chat = {**entry["v"]}
            self._note(self.chat.get("requests"))
            self._type(dig(self.chat, *_DRAFT))
        else:
            if path == ["requests"]:  # one whose first line was lost has not been met yet
                self._note(self.chat.get("requests"), keep_place=True)
            holder = self._holder(path)
            holder[path[-1]] = _pushed(holder[path[-1]], entry) if kind == _PUSH else value if kind == _SET else None
            if path == _DRAFT:
                self._type(value)
            elif path[0] == "requests" and len(path) < 3 and value:
                self._note(value if len(path) == 1 else [value])
                self._draft = None
        self._source.used()

    def _holder(self, path: List[Any]) -> Any:
        """The object or list that has the path's last step. What is missing on the way is made."""
        holder: Any = self.chat
        for step, following in zip(path, [*path[1:], None]):
            if isinstance(holder, dict):
                holder.setdefault(step, None)
            elif 0 <= step < len(holder) + _LONGEST_GAP:
                holder += [None] * (step + 1 - len(holder))
            else:
                raise ValueError("an index far outside its list")
            if following is not None:
                if holder[step] is None:
                    holder[step] = [] if isinstance(following, int) else {}
                holder = holder[step]
        return holder

    def _note(self, requests: Any, keep_place: bool = False) -> None:
        for request in list_of(requests):
            name = name_of(request)
            if request is not None and not (keep_place and name in self.requests):
                self.requests[name] = Held(request, self._source, self._source.line, "", "")

    def _type(self, text: Any) -> None:
        if self._draft and not text:
            self.drafts.append(self._draft)
        self._draft = Held(text_of(text), self._source, self._source.line, "", "") if text else None


def name_of(request: Any) -> Any:
    return text_of(dig(request, "requestId")) or id(request)


def _pushed(items: Any, entry: Dict[str, Any]) -> List[Any]:
    """`i` cuts the list to that length first. It does not insert."""
    added, length = entry.get("v") or [], entry.get("i")
    items = [] if items is None else items
    if not isinstance(added, list) or not isinstance(items, list) or (length or 0) < 0:
        raise TypeError("not a change to a list")
    if length is not None:
        del items[length:]
        items += [None] * min(length - len(items), _LONGEST_GAP)
    return [*items, *added]
