"""The time zone values of the Windows registry as a TZif file. Their names are in capitals."""

import calendar
import struct
from typing import Any, Dict, List, Sequence, Tuple

from . import tzif

_YEARLY = struct.Struct("<3i16s16s")  # the bias, those of standard and of summer time, and when each starts
# Where the month, week, weekday, hour, minute, second and millisecond lie among a date's eight numbers.
_IN_FORCE_ORDER, _YEARLY_ORDER = (1, 2, 7, 3, 4, 5, 6), (1, 3, 2, 4, 5, 6, 7)
_FIRST_YEAR, _LAST_YEAR = 1990, 2200


def rules(in_force: Dict[str, Any], years: Dict[str, Any]) -> bytes:
    """From the keys `TimeZoneInformation` and `Dynamic DST`. Raises ValueError if they make no sense."""
    numbered = {int(name): value for name, value in years.items() if name.isdecimal() and len(name) == 4}
    by_year = {year: _yearly_rule(value) for year, value in numbered.items() if _FIRST_YEAR <= year <= _LAST_YEAR}
    if not by_year or in_force.get("DYNAMICDAYLIGHTTIMEDISABLED"):
        return tzif.from_rule(rule_in_force(in_force))
    changes: List[Tuple[int, int]] = []
    rule = by_year[min(by_year)]  # the first year's holds before it, and the last year's after
    for year in range(_FIRST_YEAR, max(by_year) + 1):
        rule = by_year.get(year, rule)
        added = _changes(tzif.parse_rule(rule), year)
        changes = [change for change in changes if change[0] < added[0][0]] + added
    return tzif.from_changes(changes, rule)


def rule_in_force(values: Dict[str, Any]) -> str:
    """As a POSIX `TZ` string."""
    biases = [values.get("BIAS"), values.get("STANDARDBIAS", 0), values.get("DAYLIGHTBIAS", 0)]
    dates = [values.get(name) or bytes(16) for name in ("STANDARDSTART", "DAYLIGHTSTART")]
    if not all(isinstance(bias, int) for bias in biases) or not all(isinstance(date, bytes) for date in dates):
        raise ValueError("the zone's values are missing or of the wrong kind")
    is_off = values.get("DYNAMICDAYLIGHTTIMEDISABLED") or values.get("DISABLEAUTODAYLIGHTTIMESET")
    return _rule(biases, [b"", b""] if is_off else dates, _IN_FORCE_ORDER)


def _yearly_rule(value: Any) -> str:
    if not isinstance(value, bytes) or len(value) != _YEARLY.size:
        raise ValueError("a year's rule is damaged")
    fields = _YEARLY.unpack(value)
    return _rule(fields[:3], fields[3:], _YEARLY_ORDER)


def _rule(biases: Sequence[Any], dates: Sequence[bytes], order: Sequence[int]) -> str:
    end, start = (_change(date, order) for date in dates)
    summer = f"DST{_offset(biases[0] + biases[2])}{start}{end}" if start and end else ""
    text = f"STD{_offset(biases[0] + biases[1])}{summer}"
    tzif.parse_rule(text)
    return text


def _offset(unsigned: int) -> str:
    minutes = (unsigned + (1 << 31)) % (1 << 32) - (1 << 31)
    return "{}{}:{:02}".format("-" if minutes < 0 else "", *divmod(abs(minutes), 60))


def _change(date: bytes, order: Sequence[int]) -> str:
    """Windows writes the end of a day as a millisecond before it."""
    numbers = struct.unpack_from("<8H", date.ljust(16, b"\0"))
    month, week, weekday, hour, minute, second, millisecond = (numbers[at] for at in order)
    minutes, second = divmod(hour * 3600 + minute * 60 + second + (millisecond == 999), 60)
    return f",M{month}.{week}.{weekday}/{minutes // 60}:{minutes % 60:02}:{second:02}" if month else ""


def _changes(rule: tzif.Rule, year: int) -> List[Tuple[int, int]]:
    """When in a year, in UTC, each offset starts. The first is the one that the year opens with."""
    midnight = calendar.timegm((year, 1, 1, 0, 0, 0))
    if not (rule.start and rule.end):
        return [(midnight - rule.standard, rule.standard)]
    # A zone that moves for good is written as summer time that starts or ends with the year.
    opening = midnight - min(rule.standard, rule.summer)
    times = (rule.start.local_time(year) - rule.standard, rule.end.local_time(year) - rule.summer)
    return [(time, rule.offset_at(time)) for time in sorted({opening, *times}) if time >= opening]
