"""Times as agents store them.

Hand a Session the stored value as it is. An ISO or HTTP date with an offset, or an epoch in any unit from seconds to
nanoseconds, is exact. A date with no offset is local to the host. Where a format means something else, wrap the value
in `utc`, `local` or `borrowed`.
"""

import datetime
import re
from typing import Any, NamedTuple, Optional

_ISO = re.compile(
    r"\s*(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T _](\d\d)[:-]?(\d\d)(?:[:-]?(\d\d)(?:[.,](\d{1,12}))?)?)?"
    r"\s?(?:(Z|UTC|GMT)|([+-])(\d\d):?([0-5]\d)?)?(?: [A-Z]{2,5})?(?: m=[+-][\d.]+)?\s*",
    re.IGNORECASE | re.ASCII,
)
_NUMBER = re.compile(r"\d{9,19}(?:\.\d{1,12})?", re.ASCII)
_HTTP = re.compile(r"\w{3}, (\d\d?) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (GMT|UTC|[+-]\d{4})", re.ASCII)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = datetime.datetime(1970, 1, 1)
_MILLISECOND = datetime.timedelta(milliseconds=1)
# Read as seconds, the first is in 1973 and the second in 5138. So no value is a plausible time in two units.
_EARLIEST, _LATEST = 10**8, 10**11


class Stamp(NamedTuple):
    milliseconds: int  # since 1970: on the host's wall clock if `is_local`, else in UTC
    is_local: bool = False
    is_borrowed: bool = False


def parse(value: Any) -> Optional[Stamp]:
    """The time in a stored value, or None if it holds none."""
    if isinstance(value, Stamp):
        return value
    if isinstance(value, str):
        if _NUMBER.fullmatch(value):
            return _from_epoch(float(value) if "." in value else int(value))
        return _from_text(value)
    return _from_epoch(value) if type(value) in (int, float) else None


def utc(value: Any) -> Optional[Stamp]:
    """For a format whose dates have no offset, but are known to be UTC."""
    stamp = parse(value)
    return stamp and stamp._replace(is_local=False)


def local(value: Any) -> Optional[Stamp]:
    """For a format that writes the local time and marks it as UTC."""
    stamp = parse(value)
    return stamp and stamp._replace(is_local=True)


def borrowed(value: Any) -> Optional[Stamp]:
    """A time that belongs to the session or to a neighbour, not to this event."""
    stamp = parse(value)
    return stamp and stamp._replace(is_borrowed=True)


def iso(milliseconds: int) -> str:
    """As the timeline writes it: `2026-10-01T09:30:15.250Z`."""
    return (_EPOCH + milliseconds * _MILLISECOND).isoformat(timespec="milliseconds") + "Z"


def _from_epoch(number: float) -> Optional[Stamp]:
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EARLIEST * per_second <= number < _LATEST * per_second:
            return Stamp(round(number * 10**6) // (per_second * 1000))
    return None


def _from_text(text: str) -> Optional[Stamp]:
    http = _HTTP.fullmatch(text)
    if http and http.group(2).lower() in _MONTHS:
        day, month, year, clock, zone = http.groups()
        text = f"{year}-{_MONTHS.index(month.lower()) + 1:02}-{day:0>2}T{clock}{zone}"
    match = _ISO.fullmatch(text)
    if not match:
        return None
    year, month, day, hour, minute, second, fraction, zulu, sign, offset_hours, offset_minutes = match.groups("")
    try:
        moment = datetime.datetime(
            int(year), int(month), int(day), int(hour or 0), int(minute or 0), min(int(second or 0), 59)
        )
    except ValueError:
        return None
    milliseconds = (moment - _EPOCH) // _MILLISECOND + int(fraction[:3].ljust(3, "0"))
    if sign:
        milliseconds -= int(sign + "1") * (int(offset_hours) * 60 + int(offset_minutes or 0)) * 60_000
    # Year 1 and 1970 are how Go and JavaScript write "no time".
    return Stamp(milliseconds, not (zulu or sign)) if _EARLIEST <= milliseconds // 1000 < _LATEST else None
