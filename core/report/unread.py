"""All that an input's record says was not read, with each place counted once."""

from typing import Dict, Iterator, List, NamedTuple, Set, Tuple

from ..catalog import NOT_AGENTS
from ..results.saved_rows import Row

_WARNING = "WARNING "


class _Sign(NamedTuple):
    kind: str
    path: str
    why: str
    advice: str = ""
    user: str = ""
    agent: str = ""


def places(found: Row) -> List[Row]:
    """Each has the fields of its first sign, and in `why` the reasons of all."""
    merged: Dict[Tuple[str, str], Row] = {}
    for sign in _signs(found):
        first = {**sign._asdict(), "host": found.get("host", ""), "why": []}
        place = merged.setdefault((sign.path, "" if sign.path else sign.why), first)
        if sign.why not in place["why"]:
            place["why"].append(sign.why)
    return list(merged.values())


def is_warning(note: str) -> bool:
    return note.startswith(_WARNING)


def lost_records(source: Row) -> int:
    """Those that were damaged or of an unknown type."""
    return int(source["damaged"] + sum(source["unknown"].values()))


def _signs(found: Row) -> Iterator[_Sign]:
    if found.get("kind") == "unreadable":
        name = found["input"]
        yield from (_Sign("unreadable_input", name, _after(name, problem)) for problem in found["problems"])
        return
    for gap in found.get("gaps", ()):
        yield _Sign(*(gap.get(name, "") for name in ("kind", "path", "why", "advice")))
    lossy = {source["path"]: source for source in found.get("sources", ()) if lost_records(source)}
    known = {each.get("path", "") for name in ("gaps", "sources", "unparsed") for each in found.get(name, ())}
    for problem in found.get("problems", ()):
        path = _path_in(problem, known)
        yield _Sign("problem", path, _after(path, problem))
    for path, source in lossy.items():
        yield _Sign("problem", path, f"{lost_records(source):,} of {source['records']:,} records were not understood")
    for file in found.get("unparsed", ()):
        why = f"it looks like a transcript of {file['agent']}, but no parser read it"
        yield _Sign("unparsed", file["path"], why, user=file["user"], agent=file["agent"])
    yield from _agents_without_parser(found)
    yield from (_Sign("warning", "", note[len(_WARNING) :]) for note in found.get("notes", ()) if is_warning(note))


def _path_in(problem: str, known: Set[str]) -> str:
    """A problem reads `PATH: why`, and either part may hold a colon."""
    parts = problem.split(": ", 8)
    starts = [": ".join(parts[:count]) for count in range(1, len(parts))]
    return next((start for start in starts if start in known), starts[0] if starts else "")


def _after(path: str, problem: str) -> str:
    return problem[len(path) + 2 :] if problem.startswith(path + ": ") else problem


def _agents_without_parser(found: Row) -> Iterator[_Sign]:
    named = {(file["user"], file["agent"]) for file in found.get("unparsed", ())}
    for home in found.get("homes", ()):
        for each in home["agents"]:
            user, agent = home["user"], each["agent"]
            if not (each["parser"] or each.get("nothing_to_parse") or agent in NOT_AGENTS or (user, agent) in named):
                yield _Sign("no_parser", "", f"no parser reads the files of {agent} for {user}", user=user, agent=agent)
