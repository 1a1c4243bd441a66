"""Each file's versions: those that an agent stored, and those that follow from them by edits that are sure to apply."""

import hashlib
import re
from typing import BinaryIO, Callable, Dict, List, NamedTuple, Optional, Tuple

from ..results.edits_file import Edit
from ..results.saved_rows import Row, session_of
from . import patches, spelling, touches
from .actions import Action
from .touches import Touch

_HALF_PAIRS = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_SOURCE_FIELDS = ("user", "agent", "session_id", "timestamp_utc", "time_basis", "event_id", "source_file")
_FOLDER = "this stands for many files, and only those that the agent had read, written or kept can come back"
_UNKNOWN = "nothing holds the file as it was just before"


class Content(NamedTuple):
    sha256: str
    offset: int
    size: int


class Contents:
    """Every distinct content, kept in one working file so that memory does not grow with them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._known: Dict[str, Content] = {}

    def put(self, data: bytes) -> Content:
        sha256 = hashlib.sha256(data).hexdigest()
        if sha256 not in self._known:
            self._known[sha256] = Content(sha256, self._file.seek(0, 2), self._file.write(data))
        return self._known[sha256]

    def get(self, content: Content) -> bytes:
        self._file.seek(content.offset)
        return self._file.read(content.size)

    def put_text(self, text: str) -> Content:
        """A byte that is not UTF-8 travels as a surrogate. Any other half of a pair the agents write as U+FFFD."""
        return self.put(_HALF_PAIRS.sub("\ufffd", text).encode("utf-8", "surrogateescape"))

    def text(self, content: Content) -> str:
        return self.get(content).decode("utf-8", "surrogateescape")


class Version(NamedTuple):
    content: Content
    basis: str
    source: Dict[str, str]  # the _SOURCE_FIELDS of the row that gave it


class Loss(NamedTuple):
    why: str
    source: Dict[str, str]


class History:
    """One file's versions, and the changes to it whose result is not known."""

    def __init__(self, host: str, guest: str, path: str) -> None:
        self.host, self.guest, self.path = host, guest, path
        self.versions: List[Version] = []
        self.losses: List[Loss] = []
        self.seen: Dict[Content, None] = {}
        self.current: Optional[Content] = None  # what an edit now applies to, unless something has disturbed it
        self.is_absent = False
        self.known_at = 0  # the number of the action that last set `current`
        self.session: Tuple[str, ...] = ()  # and its session
        self.busy_until = ""  # the time at which the last action on it ended
        self.unsettled: Optional[Loss] = None  # a loss, unless a stored version comes before the next change
        self.last_change: Tuple[str, ...] = ()


class Histories:
    """Takes the actions in order. Without `may_rebuild`, as when some are missing, only stored versions count."""

    def __init__(self, contents: Contents, is_wanted: Callable[[str], bool], may_rebuild: bool = True) -> None:
        self.spellings = spelling.Spellings()
        self._contents, self._is_wanted, self._may_rebuild = contents, is_wanted, may_rebuild
        self._files: Dict[Tuple[str, str, str], History] = {}
        self._disturbed: Dict[
            Tuple[str, ...], Tuple[int, str]
        ] = {}  # by folder or session: the last action and its end
        self._number = 0

    def finish(self) -> List[History]:
        folders = {folder for _, _, path in self._files for folder in list(spelling.enclosing(path))[1:]}
        for file in self._files.values():
            _give_up_waiting(file)
            if not file.versions and (spelling.comparable(file.path) in folders or spelling.is_pattern(file.path)):
                file.losses = [loss._replace(why=_FOLDER) for loss in file.losses]
            file.versions.sort(key=lambda version: version.source["timestamp_utc"])
        return [self._files[key] for key in sorted(self._files) if self._is_wanted(key[2])]

    def take(self, action: Action) -> None:
        if action.outcome == "denied":
            return
        found, ended = touches.of(action, self.spellings), action.result["timestamp_utc"]
        for touch in found.files:
            self._number += 1
            if not action.is_echo:
                self._touch(action, touch)
            # The path may be a folder's, or a pattern.
            if (
                touch.operation != "read"
                and (touch.via == "command" or touch.operation == "delete")
                and not _was_refused(action, touch)
            ):
                self._disturbed[(*_machine(action.row), spelling.fixed_folder(touch.path))] = self._number, ended
        self._number += 1
        for folder in found.reach:
            self._disturbed[(*_machine(action.row), spelling.fixed_folder(folder))] = self._number, ended
            self._disturbed[session_of(action.row)] = self._number, ended

    def backup(self, row: Row, path: str, content: Content) -> None:
        """A copy made apart from any call. One made while the file was being changed may be from before or after."""
        self._number += 1
        file = self._file(row, path)
        quiet_since = max(file.busy_until, *(end for _, end in self._disturbances(file)))
        if row["time_basis"] in ("record", "local") and row["timestamp_utc"] > quiet_since:
            self._set(file, content, "stored", row)
        elif content not in file.seen:
            file.seen[content] = None
            file.versions.append(Version(content, "stored", _source(row)))

    def lose(self, row: Row, path: str, why: str) -> None:
        file = self._file(row, path)
        file.losses.append(Loss(why, _source(row)))
        file.current = None

    def _touch(self, action: Action, touch: Touch) -> None:
        if touch.operation == "stored":
            if "after" in touch.edit:
                self.backup(action.row, touch.path, self._contents.put_text(touch.edit["after"]))
            elif "tree" not in touch.edit:
                self.lose(action.row, touch.path, "the agent's backup of it is not in the evidence")
            return
        if _was_refused(action, touch):
            return
        file = self._file(action.row, touch.path)
        if any(number > file.known_at for number, _ in self._disturbances(file)) or not self._may_rebuild:
            file.current, file.is_absent = None, False
        if touch.operation in ("read", "attach"):
            self._read(file, action, touch.edit)
        elif touch.operation == "touch":
            file.current = None
        else:
            self._change(file, action, touch)
        file.busy_until = max(file.busy_until, action.result["timestamp_utc"])

    def _read(self, file: History, action: Action, edit: Edit) -> None:
        if action.outcome == "error":
            return
        if "after" in edit and (action.outcome == "ok" or action.row["turn_type"] != "tool_use"):
            self._whole(file, edit["after"], "rebuilt" if edit.get("rebuilt") else "stored", action.result)
        elif file.current and _plain(edit.get("excerpt", "")) not in _plain(self._contents.text(file.current)):
            file.current = None
        elif not file.versions and not file.losses and not file.unsettled and not spelling.is_pattern(file.path):
            file.unsettled = Loss(
                "it was read, but the record does not hold all of it for certain", _source(action.row)
            )

    def _change(self, file: History, action: Action, touch: Touch) -> None:
        row, edit = action.row, touch.edit
        change = (row["agent"], row["tool_use_id"], row["timestamp_utc"], row["user"])
        if change[:3] == file.last_change[:3] and change != file.last_change:
            return  # the same call, from a home that was copied to another user
        file.last_change = change
        if action.outcome != "ok":
            failed = "a call that failed may have changed it" if action.outcome else "no record says that it succeeded"
            self._unsettle(file, failed, row)
            return
        if edit.get("before"):  # many agents record a new file's as empty
            self._whole(file, edit["before"], "stored", row)
        if touch.operation == "delete":
            self._delete(file, row)
            return
        base = "" if file.is_absent or edit.get("before") == "" else file.current and self._contents.text(file.current)
        text = edit["after"] if "after" in edit else None if base is None else patches.applied(base, edit)
        if "moved_to" in edit:
            text = base if text is None and "patch" not in edit else text
            self._delete(file, row)
            file = self._file(row, edit["moved_to"])
        _give_up_waiting(file)
        if text is not None:
            basis = "stored" if "after" in edit and not edit.get("rebuilt") else "rebuilt"
            self._set(file, self._contents.put_text(text), basis, action.result)
        elif "patch" in edit or "replacements" in edit:
            self._unsettle(file, f"an edit changed it, and {_UNKNOWN}" if base is None else "an edit does not fit", row)
        else:
            self._unsettle(file, f"a {touch.via} changed it, and the result was not recorded", row)

    def _delete(self, file: History, row: Row) -> None:
        _give_up_waiting(file)
        if file.current is None and not file.is_absent:
            file.losses.append(Loss(f"it was deleted, and {_UNKNOWN}", _source(row)))
        file.current, file.is_absent, file.known_at = None, True, self._number

    def _unsettle(self, file: History, why: str, row: Row) -> None:
        _give_up_waiting(file)
        file.current, file.is_absent, file.unsettled = None, False, Loss(why, _source(row))

    def _whole(self, file: History, text: str, basis: str, row: Row) -> None:
        """A file as it was found. If it differs from the last version only in line ends, the surer of the two stays."""
        content, last = self._contents.put_text(text), file.versions[-1] if file.versions else None
        earlier = self._contents.text(last.content) if last and last.content != content else None
        if last and earlier is not None and _plain(earlier) == _plain(text):
            if basis == "rebuilt" or earlier.replace("\r\n", "\n") == text:  # most agents read CRLF as LF
                content, basis = last.content, last.basis
            elif last.basis == "rebuilt":
                file.versions[-1] = last._replace(content=content)
        self._set(file, content, basis, row)

    def _set(self, file: History, content: Content, basis: str, row: Row) -> None:
        if not file.versions or file.versions[-1].content != content:
            file.versions.append(Version(content, basis, _source(row)))
        elif basis == "stored":
            file.versions[-1] = file.versions[-1]._replace(basis=basis)
        file.seen[content] = None
        file.current, file.is_absent, file.unsettled = content, False, None
        file.known_at, file.session = self._number, session_of(row)

    def _disturbances(self, file: History) -> List[Tuple[int, str]]:
        places = [file.session, *((file.host, file.guest, folder) for folder in spelling.enclosing(file.path))]
        return [self._disturbed.get(place, (0, "")) for place in places]

    def _file(self, row: Row, path: str) -> History:
        key = (*_machine(row), path)
        # Two relative paths are the same file only within a session.
        key = key if spelling.is_absolute(path) else (key[0], f"{key[1]}\0{session_of(row)}", path)
        if key not in self._files:
            self._files[key] = History(*_machine(row), path)
        return self._files[key]


def _was_refused(action: Action, touch: Touch) -> bool:
    """An edit that fails changes nothing, whereas a command may fail halfway."""
    return action.outcome == "error" and "path" in touch.edit


def _give_up_waiting(file: History) -> None:
    if file.unsettled:
        file.losses.append(file.unsettled)
    file.unsettled = None


def _machine(row: Row) -> Tuple[str, str]:
    return row["host"], row["guest"]


def _source(row: Row) -> Dict[str, str]:
    return {name: row[name] for name in _SOURCE_FIELDS}


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").rstrip("\n")
