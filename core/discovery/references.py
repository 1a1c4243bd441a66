"""The paths that an agent's file names, by the methods of the catalog's source tables.

Files are scanned as text and never parsed, so a torn or enormous one still gives what it holds.
"""

import functools
import itertools
import os
import re
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Pattern, Sequence, Tuple, TypeVar

from ..formats.text import chunks_of, utf8_stream
from ..fs.root import Root
from ..limits import MIB, Limits
from ..real_files import Unreadable
from .search import OnProblem, ignore

HEAD = 256 << 10
_LINE_END = 4 * MIB  # how far the last line of a head is followed
_OVERLAP = 64 << 10  # the longest value, or list of values, that may straddle two chunks
_DOUBLE = rb'"(?:[^"\\\n]|\\.){0,4096}"'
_SINGLE = rb"'(?:[^'\n]|''){0,4096}'"
_STRING = re.compile(_DOUBLE + b"|" + _SINGLE)
_GAP = rb"(?:[\s,]|(?://|#)[^\n]{0,256}\n){0,256}"  # between the items of a list
_LIST_ITEM = re.compile(b"%s(%s|%s)" % (_GAP, _DOUBLE, _SINGLE))
_BARE = re.compile(rb"[^\r\n]{1,4096}(?=[\r\n])")
_QUOTED_PATH = re.compile(rb'"(?<!\\")(?:\\?/|[A-Za-z]:|file:|\\\\)(?:[^"\\\n]|\\.){0,4096}"(\s{0,64}:)?')
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_WINDOWS_PATH = re.compile(r"(?:\\\\\?\\|/)?([A-Za-z]:[\\/].*)", re.DOTALL)
_FILE_URL = re.compile(r"file:(?://(?:localhost)?(?=/)|//(?=[A-Za-z]:)|(?=/[^/]))(.*)", re.DOTALL)
_ANY_URL = re.compile(r"\A[a-z][a-z+-]{1,30}://[^/]*(?=/)")
_Item = TypeVar("_Item")
Fail = Callable[[Exception], None]


class SearchOptions(NamedTuple):
    """How the files that name places are read."""

    read_secrets: bool = True
    problem: OnProblem = ignore
    work_dir: Optional[str] = None
    limits: Limits = Limits()
    is_late: Callable[[], bool] = bool  # asked before each file


def values(root: Root, local: str, method: str, keys: Sequence[str], limits: Limits, fail: Fail) -> Iterator[str]:
    """What a text file gives by one method."""
    return _METHODS[method](until_failure(_chunks(root, local, limits), fail), keys, local.endswith((".jsonl", ".zst")))


def until_failure(items: Iterator[_Item], fail: Fail) -> Iterator[_Item]:
    """What came before the damage still counts."""
    try:
        yield from items
    except (OSError, ValueError, Unreadable) as error:
        fail(error)


def as_path(value: str) -> str:
    """The local path that a value names, or empty: a URL is decoded, and another machine's path is dropped."""
    url = _FILE_URL.match(value)
    if url:
        from urllib.parse import unquote

        value = unquote(url.group(1), errors="surrogateescape")
    windows = _WINDOWS_PATH.match(value)
    if windows:
        return windows.group(1)
    return value if value.startswith(("/", "~/", "~\\")) and not value.startswith("//") else ""


def values_of(data: bytes, keys: Sequence[str], only_json: bool) -> Iterator[str]:
    """The string, or each string of the list, that a key has in JSON, JSON5, YAML, TOML or `KEY=value` text."""
    for key in keys:
        as_json, relaxed = _key_patterns(key)
        # A transcript repeats its directory on every line, so each distinct value is decoded once.
        for value in dict.fromkeys(as_json.findall(data)):
            yield from _value_at(value, 0, bare=False)
        for match in () if only_json else relaxed.finditer(data):
            if _starts_entry(data[max(0, match.start() - 64) : match.start()], match.group(1)):
                yield from _value_at(data, match.end(), bare=True)


def quoted_paths(data: bytes) -> Iterator[Tuple[str, bool]]:
    """Each JSON string that starts like a path, and whether it is an object's key."""
    for match in _QUOTED_PATH.finditer(data):
        yield _unquote(data[match.start() : match.start(1) if match.group(1) else match.end()]), bool(match.group(1))


@functools.lru_cache(maxsize=None)
def _key_patterns(key: str) -> Tuple[Pattern[bytes], Pattern[bytes]]:
    """A key in double quotes with its value, and a key that is bare or in single quotes."""
    name, separator = re.escape(key.encode("ascii")), rb"[ \t]{0,64}[:=]\s{0,256}"
    value = b"|".join((_DOUBLE, _SINGLE, rb"\[(?:%s(?:%s|%s)){1,4096}" % (_GAP, _DOUBLE, _SINGLE)))
    return re.compile(b'"%s"%s(%s)' % (name, separator, value)), re.compile(name + b"('?)" + separator)


def _starts_entry(before: bytes, quote: bytes) -> bool:
    """Whether a key without double quotes is a whole key, and not the end of a word or part of a comment."""
    if not before.endswith(quote):
        return False
    line = before[: len(before) - len(quote)].rpartition(b"\n")[2].strip()
    return not line.startswith((b"//", b"#")) and line[-1:] in (b"", b"{", b",")


def _value_at(data: bytes, position: int, bare: bool) -> Iterator[str]:
    if data[position : position + 1] == b"[":
        item = _LIST_ITEM.match(data, position + 1)
        while item:
            yield _unquote(item.group(1))
            item = _LIST_ITEM.match(data, item.end())
        return
    quoted = _STRING.match(data, position)
    plain = _BARE.match(data, position) if bare and not quoted else None
    if quoted:
        yield _unquote(quoted.group())
    elif plain:
        yield _decode(plain.group()).partition(" #")[0].rstrip()


def _unquote(literal: bytes) -> str:
    text = _decode(literal[1:-1])
    if literal.startswith(b"'"):
        return text.replace("''", "'")
    return _ESCAPE.sub(lambda match: _unescape(match.group(), match.group(1)), text) if "\\" in text else text


def _unescape(escape: str, letter: Optional[str]) -> str:
    if letter:
        return _CONTROLS.get(letter, letter)
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")  # as a file name is read


def _chunks(root: Root, local: str, limits: Limits) -> Iterator[bytes]:
    with root.fs.open(local) as file:
        if local.endswith(".zst"):
            from ..formats import zstd

            yield from zstd.chunks(file, limits.max_decompressed_mib * MIB)
        else:
            yield from chunks_of(utf8_stream(file))


def _windows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Overlapping pieces of a stream. The last one ends in a line feed, so that a bare value ends."""
    window = b""
    for chunk in chunks:
        if len(window) > 4 * _OVERLAP:
            yield window
            # The mark keeps the end of a longer key from passing for the start of a line.
            window = b"x" + window[-_OVERLAP:]
        window += chunk
    yield window + b"\n"


def _head(chunks: Iterable[bytes]) -> bytes:
    """The lines that start within the first HEAD bytes."""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        end = data.find(b"\n", max(HEAD - 1, len(data) - len(chunk)))
        if end >= 0 or len(data) > HEAD + _LINE_END:
            return bytes(data[: end + 1] if end >= 0 else data)
    return bytes(data) + b"\n"


def _by_key(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    return itertools.chain.from_iterable(values_of(window, keys, only_json) for window in _windows(chunks))


def _by_head(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    yield from values_of(_head(chunks), keys, True)


def _by_remote(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    return (_ANY_URL.sub("file://", value) for value in _by_key(chunks, keys, only_json))


def _by_names(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    return (path for window in _windows(chunks) for path, is_key in quoted_paths(window) if is_key)


def _by_paths(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    return (path for window in _windows(chunks) for path, _ in quoted_paths(window))


def _by_common(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    common: Optional[List[str]] = None
    for path in filter(None, map(as_path, _by_paths(chunks, keys, only_json))):
        names = (path if path.startswith("/") else path.replace("\\", "/")).split("/")[:-1]
        common = names if common is None else list(os.path.commonprefix([common, names]))
    if common and len(common) > 1:  # files that share only the root name no project
        yield "/".join(common)


def _by_text(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    yield _decode(_head(chunks).partition(b"\n")[0][:4096]).strip()


def _by_tag(chunks: Iterable[bytes], keys: Sequence[str], only_json: bool) -> Iterator[str]:
    data = _head(chunks)
    for key in keys:
        for text in re.findall(b"<%s>([^<\n]{1,4096})</" % re.escape(key.encode("ascii")), data):
            yield _unquote(b'"%s"' % text)


_METHODS: Dict[str, Callable[[Iterable[bytes], Sequence[str], bool], Iterator[str]]] = {
    "key": _by_key,
    "head": _by_head,
    "remote": _by_remote,
    "names": _by_names,
    "paths": _by_paths,
    "common": _by_common,
    "text": _by_text,
    "tag": _by_tag,
}
METHODS = (*_METHODS, "sqlite")
