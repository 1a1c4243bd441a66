"""The log of changes in which VS Code keeps a chat. Replaying it also gives what the chat no longer holds.

It is replayed twice, so that it is never held whole. The first time leaves out the bulk of each request, and finds the
last line that changes it. The second time hands each request over at that line, and lets its bulk go.
"""

from typing import Any, Dict, Iterator, List, Optional

from ._content import dig, text_of
from ._contract import Held, Source
from ._settings import list_of

_WHOLE, _SET, _PUSH, _REMOVE = range(4)
_LONGEST_GAP = 1000  # in a list, after the lines that filled it were lost
_DRAFT = ["inputState", "inputText"]
_BULK = ("response", "result", "variableData", "contentReferences")


class ChangeLog:
    def __init__(self, source: Source) -> None:
        self._outline, self._whole = _Outline(source.peek()), _Replay(source)
        for _ in self._outline.run():
            source.pulse()
        self.chat = self._outline.chat  # as it ended, without the bulk of its requests
        self.drafts = self._whole.drafts  # complete once `requests` is exhausted
        kept = set(map(request_id, list_of(self.chat.get("requests"))))
        self.undone = self._outline.requests.keys() - kept

    def requests(self) -> Iterator[Held]:
        """Every request in its last state, undone ones too."""
        planned, whole, done = list(self._outline.requests.values()), self._whole, 0
        for line in whole.run():
            while done < min(len(planned), len(whole.names)) and line >= self._outline.last_change(planned[done]):
                held, final = whole.requests[whole.names[done]], planned[done].record
                if isinstance(final, dict):
                    final.update(_take_bulk(held.record))
                yield held._replace(record=final)
                _take_bulk(final)
                done += 1
        yield from (whole.requests[name] for name in whole.names[done:])  # if the file grew meanwhile


def _take_bulk(request: Any) -> Dict[str, Any]:
    return {name: request.pop(name) for name in _BULK if name in request} if isinstance(request, dict) else {}


class _Replay:
    def __init__(self, source: Source) -> None:
        self.chat: Dict[str, Any] = {}
        self.requests: Dict[Any, Held] = {}  # undone ones too, each at the line that added it
        self.drafts: List[Held] = []  # texts that were in the input box, and were not followed by a request
        self._source = source
        self.names: List[Any] = []  # of `requests`, in order
        self._draft: Optional[Held] = None

    def run(self) -> Iterator[int]:
        """Yields the number of each line, once it is applied."""
        source, handlers = self._source, dict.fromkeys(range(4), self._apply)
        for entry in source.jsonl():
            list(source.each([entry], handlers, by="kind"))
            yield source.line
        source.line = 0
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
            name = request_id(request)
            if request is not None and not (keep_place and name in self.requests):
                self.names += [] if name in self.requests else [name]
                self.requests[name] = Held(request, self._source, self._source.line, "", "")

    def _type(self, text: Any) -> None:
        if self._draft and not text:
            self.drafts.append(self._draft)
        self._draft = Held(text_of(text), self._source, self._source.line, "", "") if text else None


class _Outline(_Replay):
    """A replay that drops the bulk of each request, and notes where it changed."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._changed: Dict[int, int] = {}  # from the identity of a request to a line

    def last_change(self, held: Held) -> int:
        return max(held.line, self._changed.get(id(held.record), 0))

    def _apply(self, entry: Dict[str, Any]) -> None:
        if entry["kind"] != _WHOLE and dig(entry, "k", 0) == "requests" and dig(entry, "k", 2) in _BULK:
            request = self._holder(entry["k"][:3])
            _take_bulk(request)
            self._changed[id(request)] = self._source.line
        else:
            super()._apply(entry)

    def _note(self, requests: Any, keep_place: bool = False) -> None:
        super()._note(requests, keep_place)
        for request in () if keep_place else list_of(requests):
            _take_bulk(request)


def request_id(request: Any) -> Any:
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
