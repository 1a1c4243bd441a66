"""The catalog's patterns: `*`, `?`, `[...]` and `[!...]`, matched in time proportional to the name's length."""

import re
from typing import Callable, Collection, Dict, Iterable, List, Optional, Set, Tuple

_WILDCARD = re.compile(r"(\*+|\?|\[!?[^\]!][^\]]*\])")
_START = 5


def is_literal(glob: str) -> bool:
    return not _WILDCARD.search(glob)


def literal_length(glob: str) -> int:
    """How many characters a pattern fixes: the measure of how specific it is."""
    return len(_WILDCARD.sub("", glob))


class Glob:
    """One pattern, whose wildcards match any character, `/` and a leading dot included."""

    __slots__ = ("_fold", "_match", "_needle", "_prefix", "_suffix", "text")

    def __init__(self, text: str, fold: bool = False) -> None:
        self.text = text
        self._fold = fold
        literals = _WILDCARD.split(text.lower() if fold else text)[::2]
        self._prefix, self._suffix, self._needle = literals[0], literals[-1], max(literals, key=len)
        self._match: Optional[Callable[[str], object]] = None

    def matches(self, name: str) -> bool:
        """Whether all of `name` matches. For a folding pattern, `name` must be in lower case."""
        # Nearly every name fails these, so most patterns are never compiled.
        if not (self._needle in name and name.startswith(self._prefix) and name.endswith(self._suffix)):
            return False
        if self._match is None:
            self._match = re.compile(_regex(self.text, self._fold), re.DOTALL).match
        return bool(self._match(name))


def _regex(glob: str, fold: bool) -> str:
    runs = [""]  # the fixed-width runs between stars
    for index, piece in enumerate(_WILDCARD.split(glob.lower() if fold else glob)):
        if index % 2 == 0:
            runs[-1] += re.escape(piece)
        elif piece[0] == "*":
            runs.append("")
        else:
            runs[-1] += "." if piece == "?" else _class(piece[1:-1])
    if len(runs) == 1:
        return runs[0] + r"\Z"
    # The earliest place of a middle run is always as good as a later one. Capturing it in a lookahead keeps the
    # engine from trying the others, which would cost the name's length to the power of the number of stars.
    middle = "".join(f"(?=(?P<r{n}>.*?{run}))(?P=r{n})" for n, run in enumerate(runs[1:-1]))
    return runs[0] + middle + ".*" + runs[-1] + r"\Z"


def _class(body: str) -> str:
    negated = body.startswith("!")
    items = re.findall(r"(.)(?:-(.))?", body[1:] if negated else body, re.DOTALL)
    members = "".join(
        re.escape(low) + (high and "-" + re.escape(high)) for low, high in items if not high or low <= high
    )
    if not members:
        return "." if negated else "(?!)"
    return f"[^{members}]" if negated else f"[{members}]"


class GlobSet:
    """Many patterns over whole relative paths, filed so that a path meets only the few that could match it."""

    def __init__(self, globs: Iterable[str], fold: bool = False) -> None:
        self._fold = fold
        self._by_last: Dict[str, List[Glob]] = {}
        # The rest by their first few characters, each with a pattern that the directory of any match must fit.
        self._by_start: Dict[str, List[Tuple[Glob, Glob]]] = {}
        self._latest: Tuple[Optional[str], List[Glob]] = (None, [])
        for text in globs:
            pieces = _WILDCARD.split(text.lower() if fold else text)
            if len(pieces) == 1 or "/" in pieces[-1]:
                self._by_last.setdefault(pieces[-1].rpartition("/")[2], []).append(Glob(text, fold))
                continue
            start = pieces[0][:_START] if len(pieces[0]) >= _START else ""
            self._by_start.setdefault(start, []).append((Glob(_directory_of(pieces), fold), Glob(text, fold)))

    def matches(self, path: str) -> bool:
        """Quickest when the paths of one directory come together, as they do in a walk."""
        if self._fold:
            path = path.lower()
        directory, slash, name = path.rpartition("/")
        # In a directory with a very short path, the name is part of what picks the patterns.
        key = directory + slash if len(directory) >= _START else path
        known, candidates = self._latest
        if key != known:
            candidates = self._candidates(directory + slash, path[:_START])
            self._latest = (key, candidates)
        for glob in candidates:
            if glob.matches(path):
                return True
        return name in self._by_last and any(glob.matches(path) for glob in self._by_last[name])

    def among(self, prefix: str, names: Collection[str]) -> Set[str]:
        """The names in one directory that match. `prefix` is the directory with its last slash, or empty."""
        if self._fold or len(prefix) < _START:
            return {name for name in names if self.matches(prefix + name)}
        found = {name for name in self._by_last.keys() & names if self.matches(prefix + name)}
        for glob in self._candidates(prefix, prefix[:_START]):
            found.update(name for name in names if glob.matches(prefix + name))
        return found

    def _candidates(self, prefix: str, start: str) -> List[Glob]:
        filed = self._by_start.get("", []) + (self._by_start.get(start, []) if start else [])
        return [glob for above, glob in filed if above.matches(prefix)]


def _directory_of(pieces: List[str]) -> str:
    """A pattern up to its last slash, then a star."""
    for index in range(len(pieces) - 1, -1, -2):
        if "/" in pieces[index]:
            return "".join(pieces[:index]) + pieces[index].rpartition("/")[0] + "/*"
    return "*"
