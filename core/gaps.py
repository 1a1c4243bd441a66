"""A gap: a place that may hold agent evidence, and was not read."""

from typing import Any, Dict, Iterable, Iterator, List, NamedTuple

from . import terminal

_LISTED = 20  # of each kind, on the terminal


class Gap(NamedTuple):
    kind: str  # one of those in docs/inputs.md
    path: str  # on the examined host; inside a disk or archive, `OUTER!/INNER`
    size: int  # in bytes; 0 if unknown
    why: str
    advice: str  # what to run to close it

    def line(self) -> str:
        size = f" ({terminal.size(self.size)})" if self.size else ""
        return f"{self.path}{size}: {self.why}" + (f"; {self.advice}" if self.advice else "")


def records(gaps: Iterable[Gap]) -> List[Dict[str, Any]]:
    """As they are saved: in order of their paths, and a place once for each kind."""
    first: Dict[Any, Gap] = {}
    for gap in gaps:
        first.setdefault((gap.path, gap.kind), gap)
    return [dict(first[key]._asdict()) for key in sorted(first)]


def from_records(saved: Any) -> Iterator[Gap]:
    """The gaps of a saved list. PowerShell writes a list of one as that one."""
    for record in saved if isinstance(saved, list) else [saved]:
        if isinstance(record, dict):
            size = str(record.get("size"))
            kind, path, why, advice = (str(record.get(name) or "") for name in ("kind", "path", "why", "advice"))
            yield Gap(kind, path, int(size) if size.isdecimal() else 0, why, advice)


def lines(gaps: Iterable[Gap], whole_list: str) -> Iterator[str]:
    """For the terminal. A flood of one kind must not push another off the screen; `whole_list` says where all are."""
    counts: Dict[str, int] = {}
    for gap in gaps:
        counts[gap.kind] = counts.get(gap.kind, 0) + 1
        if counts[gap.kind] <= _LISTED:
            yield f"gap: {gap.line()}"
    for kind, count in counts.items():
        if count > _LISTED:
            yield f"gap: {count - _LISTED:,} more of the kind '{kind}' are in {whole_list}"
