"""Several looks at one host: which came later, and whether a later one should have seen a transcript."""

from typing import Any, Collection, Dict, FrozenSet, Iterable, List, NamedTuple, Optional, Tuple

from .missing_transcripts import Retention, Sighting

_STATE_FOLDERS = (".", "Library", "AppData")  # how the top folder of an agent's own state starts


class Look(NamedTuple):
    """One input."""

    number: int
    name: str
    is_saved: bool  # an earlier output
    collected: str  # empty unless it is a collection, or an output made from collections
    retention: Dict[Tuple[str, ...], Retention]
    bases: Dict[str, FrozenSet[Tuple[str, str]]]  # by home or project: each agent and top folder that was read there
    has_problems: bool

    def of(self, whose: Tuple[str, ...]) -> Retention:
        return self.retention.get(whose) or Retention(incomplete=self.has_problems)

    def sighting(self, whose: Tuple[str, ...]) -> Sighting:
        return Sighting(self.name, self.collected, self.of(whose).latest)

    def covers(self, agent: str, path: str) -> bool:
        """Whether it read the agent's folder that held `path`, or found the home with that agent's state all gone."""
        base, top = _base_and_top(self.bases, path)
        if not top:
            return False
        read = {folder for reader, folder in self.bases[base] if reader == agent}
        return top in read or (not read and top.startswith(_STATE_FOLDERS))

    def follows(self, other: "Look", whose: Tuple[str, ...], is_named: bool) -> bool:
        """`is_named`: this look names the session in question, so it cannot be from before that began."""
        if self.collected and other.collected and self.collected != other.collected:
            return self.collected > other.collected
        if self.is_saved != other.is_saved:
            return other.is_saved and is_named
        if self.of(whose).latest > other.of(whose).latest:
            return True
        is_as_late = self.of(whose).latest == other.of(whose).latest
        return self.number > other.number and (is_named or is_as_late)


class Looks:
    def __init__(self) -> None:
        self._by_number: Dict[int, Look] = {}
        self._by_host: Dict[str, List[Look]] = {}
        self.altered: Dict[Tuple[str, str], None] = {}  # the host and path of each file that fails its manifest's hash

    def __len__(self) -> int:
        return len(self._by_number)

    def __getitem__(self, number: int) -> Look:
        return self._by_number[number]

    def add(self, number: int, inventory: Dict[str, Any], retention: Dict[Tuple[str, ...], Retention]) -> None:
        """An earlier output has an inventory for each of its own inputs, and then one for itself."""
        host, known = str(inventory.get("host", "")), self._by_number.get(number)
        for source in inventory["sources"]:
            if source.get("manifest_sha256"):
                path = str(source.get("path"))
                self.altered.update(dict.fromkeys([(host, path), (host, path.rpartition("-")[0])]))  # or its -wal
        is_saved = inventory.get("kind") == "timeline"
        collected = max(str(inventory.get("collected_utc", "")), known.collected if known else "")
        bases = _bases(inventory) if retention else {}
        name, has_problems = str(inventory.get("input", "")), bool(inventory["problems"])
        look = self._by_number[number] = Look(number, name, is_saved, collected, retention, bases, has_problems)
        if retention:
            self._by_host.setdefault(host, []).append(look)

    def first_without(
        self, seen: Collection[int], naming: Iterable[int], context: Dict[str, str]
    ) -> Optional[Tuple[Look, Look]]:
        """The last look that had a transcript, and the first after it that should have it too.

        `naming` are the looks whose histories or indexes name its session. Without those, only the host's name ties
        two looks.
        """
        whose = (context["host"], context["user"], context["agent"], context["guest"])
        having, naming = [self[number] for number in sorted(seen)], set(naming)
        later = [
            look
            for look in self._by_host.get(context["host"], ())
            if look.number not in seen
            and all(look.follows(other, whose, look.number in naming) for other in having)
            and (look.number in naming or (context["host"] and look.covers(context["agent"], context["source_file"])))
        ]

        def when(look: Look) -> Tuple[str, str, int]:
            return look.collected, look.of(whose).latest, look.number

        return (max(having, key=when), min(later, key=when)) if later else None

    def has_turned_up(self, seen: Iterable[int], saved: int) -> bool:
        """Whether a transcript that an earlier output calls gone is in a look that is not known to be older."""
        output = self[saved]
        others = (self[number] for number in seen if number != saved)
        return any(not output.follows(look, (), is_named=True) for look in others)


def _bases(inventory: Dict[str, Any]) -> Dict[str, FrozenSet[Tuple[str, str]]]:
    paths = [home["home"] for home in inventory["homes"]]
    paths += [project["path"] for project in inventory["projects"] if project.get("collected")]
    read: Dict[str, Any] = {_slashes(path).rstrip("/"): set() for path in paths}
    for source in inventory["sources"]:
        base, top = _base_and_top(read, source["path"])
        if top:
            read[base].add((source["parser"], top))
    return {base: frozenset(folders) for base, folders in read.items()}


def _base_and_top(bases: Dict[str, Any], path: str) -> Tuple[str, str]:
    base = _slashes(path)
    while "/" in base:
        base, _, top = base.rpartition("/")
        if base in bases:
            return base, top
    return "", ""


def _slashes(path: str) -> str:
    return path.replace("\\", "/")
