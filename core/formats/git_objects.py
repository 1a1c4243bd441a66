"""Git objects by their id, loose or packed. Each is checked against its id, so damage never passes for content."""

import hashlib
import re
from collections import OrderedDict
from typing import BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .git_pack import GitError, Pack, apply_delta, inflate

OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_LOOSE_HEADER = re.compile(rb"(commit|tree|blob|tag) \d{1,20}\0")
_COMMITTED = re.compile(rb"^committer .* (\d{1,11}) [+-]\d{4}$", re.MULTILINE)
_LINKS = re.compile(rb"^(tree|parent) ([0-9a-f]{40}|[0-9a-f]{64})$", re.MULTILINE)
_MAX_DELTAS = 4096  # git writes no longer chain
_CACHED_BYTES = 1 << 25
_MAX_ENTRIES = 1_000_000  # of one comparison: a few small trees can name each other billions of times
_MAX_PATH = 4096
_FOLDER, _FILE = b"40000", b"100"

Object = Tuple[str, bytes]  # its kind and its content


class Commit(NamedTuple):
    tree: str
    parents: List[str]
    seconds: int


class Objects:
    """`open_loose` opens the file of an id, or gives None. `limit` is the size of the largest object to read."""

    def __init__(self, open_loose: Callable[[str], Optional[BinaryIO]], packs: Sequence[Pack], limit: int) -> None:
        self._open_loose, self._packs, self._limit = open_loose, packs, limit
        self._cache: OrderedDict[Tuple[int, int], Object] = OrderedDict()
        self._cached_bytes = 0

    def read(self, object_id: str) -> Object:
        kind, data = self._unchecked(object_id)
        hasher = hashlib.sha1 if len(object_id) == 40 else hashlib.sha256
        if hasher(b"%b %d\0%b" % (kind.encode(), len(data), data)).hexdigest() != object_id:
            raise GitError(f"object {object_id} is damaged")
        return kind, data

    def blob(self, object_id: str) -> bytes:
        kind, data = self.read(object_id)
        if kind != "blob":
            raise GitError(f"object {object_id} is not a file")
        return data

    def commit(self, object_id: str) -> Optional[Commit]:
        """None if the object is of another kind."""
        kind, data = self.read(object_id)
        if kind != "commit":
            return None
        head = data.partition(b"\n\n")[0][: 1 << 16]
        links, committed = _LINKS.findall(head), _COMMITTED.search(head)
        if not links or links[0][0] != b"tree" or not committed:
            raise GitError(f"commit {object_id} has no tree or no time")
        return Commit(links[0][1].decode(), [parent.decode() for _, parent in links[1:]], int(committed.group(1)))

    def changes(self, old: str, new: str, problem: Callable[[bytes, str], None]) -> Iterator[Tuple[bytes, str]]:
        """The path and id of each regular file that is in the tree `new`, and not so in `old`, which may be empty."""
        pending, seen = [(b"", old, new)], 0
        while pending:
            folder, old, new = pending.pop()
            try:
                entries = self._tree(new)
            except GitError as error:
                problem(folder, str(error))
                continue
            seen += len(entries) + 1
            if seen > _MAX_ENTRIES or len(folder) > _MAX_PATH:
                problem(b"", f"a snapshot has more than {_MAX_ENTRIES:,} entries, or folders nested too deep")
                return
            earlier = self._tree_or_nothing(old)
            for name, (mode, object_id) in entries.items():
                old_mode, old_id = earlier.get(name, (b"", ""))
                if object_id != old_id and mode == _FOLDER:
                    pending.append((folder + name + b"/", old_id if old_mode == _FOLDER else "", object_id))
                elif object_id != old_id and mode.startswith(_FILE):
                    yield folder + name, object_id

    def _tree_or_nothing(self, object_id: str) -> Dict[bytes, Tuple[bytes, str]]:
        try:
            return self._tree(object_id) if object_id else {}
        except GitError:  # reported when it was the new one
            return {}

    def _tree(self, object_id: str) -> Dict[bytes, Tuple[bytes, str]]:
        kind, data = self.read(object_id)
        entry = re.compile(rb"0?([0-7]{5,6}) ([^\0/]+)\0(.{%d})" % (len(object_id) // 2), re.DOTALL)
        entries, at = {}, 0
        while kind != "tree" or at < len(data):
            match = entry.match(data, at)
            if kind != "tree" or not match or match.group(2) in (b".", b".."):
                raise GitError(f"object {object_id} is not a sound tree")
            entries[match.group(2)], at = (match.group(1), match.group(3).hex()), match.end()
        return entries

    def _unchecked(self, object_id: str) -> Object:
        deltas: List[Tuple[Tuple[int, int], bytes]] = []
        place, work = self._place(object_id), 0
        while place and place not in self._cache:
            packed = self._packs[place[0]].at(place[1], self._limit)
            if packed.kind:
                self._remember(place, (packed.kind, packed.data))
                break
            deltas.append((place, packed.data))
            work += len(packed.data)
            if len(deltas) > _MAX_DELTAS or work > self._limit:
                raise GitError("a chain of deltas loops, or is too long")
            object_id = packed.base_id
            place = (place[0], packed.base_offset) if packed.base_offset else self._place(object_id)
        kind, data = self._cache[place] if place else self._loose(object_id)
        for place, delta in reversed(deltas):
            data = apply_delta(data, delta, self._limit)
            work += len(data)
            if work > 64 * self._limit:
                raise GitError("a chain of deltas makes too much")
            self._remember(place, (kind, data))
        return kind, data

    def _place(self, object_id: str) -> Optional[Tuple[int, int]]:
        if not OBJECT_ID.fullmatch(object_id):
            raise GitError("not the id of an object")
        for number, pack in enumerate(self._packs):
            try:
                offset = pack.find(object_id)
            except GitError:  # another pack may have it too
                continue
            if offset is not None:
                return number, offset
        return None

    def _loose(self, object_id: str) -> Object:
        stream = self._open_loose(object_id)
        if stream is None:
            raise GitError(f"object {object_id} is not in the evidence")
        with stream:
            data = inflate(stream, self._limit)
        header = _LOOSE_HEADER.match(data)
        if not header:
            raise GitError(f"object {object_id} is damaged")
        return header.group(1).decode(), data[header.end() :]

    def _remember(self, place: Tuple[int, int], found: Object) -> None:
        while self._cache and self._cached_bytes + len(found[1]) > _CACHED_BYTES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1][1]) + 300
        self._cache[place] = found
        self._cached_bytes += len(found[1]) + 300
