"""What Cursor sends to the model as a user's message: the prompt, its time, and the context wrapped round it."""

import re
from typing import Any, Optional, Tuple

from ._contract import Event, Events, Session

_TIMESTAMP = re.compile(r"<timestamp>([^<]{1,100})</timestamp>")
_DATE = re.compile(
    r"([A-Z][a-z]{2})[a-z]* (\d\d?), (\d{4}),? (?:at )?(\d\d?):(\d\d)(:\d\d)?\s?([AP]M)? "
    r"\((?:UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?\)"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
# Cursor's own tags are words joined by `_`, which those of HTML never are.
_INJECTED = re.compile(r"\s*<([a-z]+(?:_[a-z]+)+|rules|timestamp|system-reminder)(?:\s[^>]{0,500})?>")
_SUMMARY = "[Previous conversation summary]"
_MENTION = re.compile(r"@\S+")


def twin_of(session: Session, text: str) -> str:
    """Every store knows the session, so a like prompt elsewhere never cancels this one. Mentions are spelt apart."""
    return f"{session.id} {_MENTION.sub('@', text)}"


def twinned(event: Event) -> Event:
    """For the calls that change something. One store gives a path in full, and another from the project."""
    if event.action == "shell":
        event.twin = f"{event.session.id} {event.target}"
    elif event.action in ("write", "delete") and event.target:
        event.twin = f"{event.session.id} {event.action} " + re.split(r"[/\\]", event.target)[-1]
    return event


def prompt(session: Session, text: str, time: Any = None, key: Any = None, is_brief: bool = False) -> Optional[Event]:
    twin = twin_of(session, text)
    if is_brief or session.parent:
        return session.system("context", text, time, key=key, twin=twin, actor="agent")
    return session.user(text, time, key=key, twin=twin)


def _split(text: str) -> Tuple[str, str, str]:
    """What the person typed, with the context before and after it. The context may itself quote Cursor's tags."""
    at = 0
    while True:
        tag = _INJECTED.match(text, at)
        if not tag or tag.group(1) == "user_query":
            break
        end = text.find(f"</{tag.group(1)}>", at)
        if end < 0 and "<user_query>" in text[at:]:
            break
        at = len(text) if end < 0 else end + len(tag.group(1)) + 3
    before, opened, rest = text[at:].partition("<user_query>")
    query, closed, after = rest.rpartition("</user_query>")
    if not opened or (before.strip() and not closed):
        return text[:at], text[at:].strip(), ""
    return (text[:at] + before, query.strip(), after) if closed else (text[:at], rest.strip(), "")


def typed_text(text: str) -> str:
    return _split(text)[1]


def user_message(session: Session, text: str, time: Any = None) -> Events:
    before, typed, after = _split(text)
    stamp = _TIMESTAMP.search(before)
    time = time or (stamp and _moment(stamp.group(1)))
    if text.lstrip().startswith(_SUMMARY):
        yield session.system("compaction", text, time, twin=twin_of(session, text))
        return
    context = (_TIMESTAMP.sub("", before, 1) + after).strip()
    yield session.system("context", context, time, twin=twin_of(session, context))
    yield prompt(session, typed, time)


def _moment(text: str) -> str:
    """`Monday, Oct 19, 2026, 9:20 PM (UTC-4)` as ISO 8601. Another form is passed on, for the clock to judge."""
    match = _DATE.search(text)
    if not match or match.group(1) not in _MONTHS:
        return text
    month, day, year, hour, minute, second, half, sign, zone_hour, zone_minute = match.groups("")
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    date = f"{year}-{_MONTHS.index(month) // 3 + 1:02}-{day:0>2}"
    return f"{date}T{hours:02}:{minute}{second}{sign or '+'}{zone_hour:0>2}:{zone_minute:0>2}"
