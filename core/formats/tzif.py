"""Time zone rules: a TZif file (RFC 8536), and the POSIX `TZ` string that covers the years after its table."""

import bisect
import datetime
import re
import struct
from typing import List, NamedTuple, Optional, Tuple

_HEADER = struct.Struct(">4sc15x6I")
_DAY = 86400
_MOST_OFFSET = 26 * 3600
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NAME = r"(?:<[^<>]{1,20}>|[A-Za-z]{3,20})"
_CLOCK = r"[+-]?[0-9]{1,3}(?::[0-9]{1,2}){0,2}"
_CHANGE = rf",(M[0-9]{{1,2}}\.[1-5]\.[0-6]|J?[0-9]{{1,3}})(?:/({_CLOCK}))?"
_POSIX = rf"{_NAME}({_CLOCK})(?:{_NAME}({_CLOCK})?{_CHANGE}{_CHANGE})?"


class Change(NamedTuple):
    """When in each year the clocks change."""

    day: str  # M3.2.0, J60 or 59
    seconds: int  # after that day's local midnight

    def local_time(self, year: int) -> int:
        if self.day.startswith("M"):
            month, week, weekday = map(int, self.day[1:].split("."))
            first = datetime.date(year, month, 1).toordinal()
            ordinal = first + (weekday - first) % 7 + 7 * (week - 1)
            if datetime.date.fromordinal(ordinal).month != month:  # week 5 means the last
                ordinal -= 7
        elif self.day.startswith("J") and int(self.day[1:]) >= 60:  # never counts 29 February
            ordinal = datetime.date(year, 3, 1).toordinal() + int(self.day[1:]) - 60
        else:
            ordinal = datetime.date(year, 1, 1).toordinal() + int(self.day.lstrip("J")) - self.day.startswith("J")
        return (ordinal - _EPOCH) * _DAY + self.seconds


class Rule(NamedTuple):
    standard: int  # seconds east of UTC
    summer: int = 0
    start: Optional[Change] = None
    end: Optional[Change] = None

    def offset_at(self, utc: float) -> int:
        if not (self.start and self.end):
            return self.standard
        year = datetime.date.fromordinal(min(max(int(utc // _DAY) + _EPOCH, 1000), 3_600_000)).year
        changes: List[Tuple[int, int, int]] = []
        for near in (year - 2, year - 1, year, year + 1):
            changes.append((self.start.local_time(near) - self.standard, near, self.summer))
            changes.append((self.end.local_time(near) - self.summer, near, self.standard))
        return max((change for change in changes if change[0] <= utc), default=(0, 0, self.standard))[2]


class Zone(NamedTuple):
    name: str
    times: Tuple[int, ...]  # of each change, in UTC
    offsets: Tuple[int, ...]  # before the first change, then after each
    rule: Optional[Rule] = None  # after the last change

    def offset_at(self, utc: float) -> int:
        index = bisect.bisect_right(self.times, utc)
        return self.rule.offset_at(utc) if self.rule and index == len(self.times) else self.offsets[index]

    def changes(self, start: int, end: int) -> List[Tuple[int, int]]:
        """The offset at `start`, then each change before `end`, both in UTC."""
        moments = {start, *self.times}
        if self.rule and self.rule.start and self.rule.end:
            first, last = (datetime.date.fromordinal(utc // _DAY + _EPOCH).year for utc in (start, end))
            for year in range(first, last + 1):
                moments.add(self.rule.start.local_time(year) - self.rule.standard)
                moments.add(self.rule.end.local_time(year) - self.rule.summer)
        found = [(utc, self.offset_at(utc)) for utc in sorted(moments) if start <= utc < end]
        return [(utc, offset) for utc, offset in found if utc == start or offset != self.offset_at(utc - 1)]

    def to_utc(self, local: float) -> float:
        """A wall-clock time that happened twice is the first; one that was skipped has the offset from before."""
        before, after = self.offset_at(local - _MOST_OFFSET), self.offset_at(local + _MOST_OFFSET)
        for offset in (before, self.offset_at(local - before), after):
            if self.offset_at(local - offset) == offset:
                return local - offset
        return local - before


def fixed(name: str, offset: int) -> Zone:
    return Zone(name, (), (offset,))


def parse(data: bytes, name: str = "") -> Zone:
    """Raises ValueError for anything but a whole, sound TZif file."""
    try:
        times, offsets, end = _block(data, 0, "i")
        if data[4:5] == b"\0":
            return Zone(name, times, offsets)
        times, offsets, end = _block(data, end, "q")
    except (struct.error, IndexError):
        raise ValueError("the zone file is cut short or damaged") from None
    footer = data[end:].split(b"\n")
    if len(footer) < 3 or footer[0]:
        raise ValueError("the zone file is cut short")
    return Zone(name, times, offsets, parse_rule(footer[1].decode("latin-1")) if footer[1] else None)


def parse_rule(text: str) -> Rule:
    """A POSIX `TZ` string, such as `CET-1CEST,M3.5.0,M10.5.0/3`. Its offsets count westward."""
    match = re.fullmatch(_POSIX, text)
    if not match:
        raise ValueError(f"{text[:60]!r} is not a time zone rule")
    standard_text, summer_text, start_day, start_time, end_day, end_time = match.groups()
    standard = -_seconds(standard_text)
    summer = -_seconds(summer_text) if summer_text else standard + 3600
    if max(abs(standard), abs(summer)) >= _MOST_OFFSET:
        raise ValueError(f"{text!r} has an impossible offset")
    if not start_day:
        return Rule(standard)
    return Rule(standard, summer, _change(start_day, start_time), _change(end_day, end_time))


def _change(day: str, time: Optional[str]) -> Change:
    number = int(day.lstrip("MJ").partition(".")[0])
    if not day[0].isalpha() <= number <= (12 if day.startswith("M") else 365):
        raise ValueError(f"{day!r} is not a day of the year")
    return Change(day, _seconds(time or "2"))


def _seconds(clock: str) -> int:
    total = sum(int(part) * unit for part, unit in zip(clock.lstrip("+-").split(":"), (3600, 60, 1)))
    return -total if clock.startswith("-") else total


def _block(data: bytes, at: int, time_code: str) -> Tuple[Tuple[int, ...], Tuple[int, ...], int]:
    """One header and its data: the times, the offsets, and where it ends."""
    if not data.startswith(b"TZif", at):
        raise ValueError("not a TZif zone file")
    _, _, utc_flags, standard_flags, leaps, count, types, characters = _HEADER.unpack_from(data, at)
    width = struct.calcsize(">" + time_code)
    at += _HEADER.size
    kinds_at, types_at = at + count * width, at + count * (width + 1)
    end = types_at + 6 * types + characters + leaps * (width + 4) + standard_flags + utc_flags
    if end > len(data):
        raise IndexError
    times = struct.unpack_from(f">{count}{time_code}", data, at)
    by_type = [struct.unpack_from(">i", data, types_at + 6 * index)[0] for index in range(types)]
    offsets = tuple(by_type[kind] for kind in b"\0" + data[kinds_at:types_at])
    if list(times) != sorted(times) or max(map(abs, offsets)) >= _MOST_OFFSET:
        raise IndexError
    return times, offsets, end


def from_rule(text: str) -> bytes:
    """A TZif file that holds only a POSIX `TZ` string."""
    return from_changes([], text)


def from_changes(changes: List[Tuple[int, int]], rule: str) -> bytes:
    """A TZif file of times in UTC, each with the offset that starts then, and of the `TZ` string that follows them."""
    offsets = list(dict.fromkeys(offset for _, offset in changes)) or [0]
    unused = _HEADER.pack(b"TZif", b"2", 0, 0, 0, 0, 1, 1) + bytes(7)  # the block with 32-bit times
    parts = [unused, _HEADER.pack(b"TZif", b"2", 0, 0, 0, len(changes), len(offsets), 1)]
    parts += [struct.pack(">q", time) for time, _ in changes]
    parts.append(bytes(offsets.index(offset) for _, offset in changes))
    parts += [struct.pack(">i2x", offset) for offset in offsets]
    return b"".join(parts) + b"\0\n" + rule.encode("ascii", "replace") + b"\n"
