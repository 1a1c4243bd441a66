"""What the agents that take orders over messaging channels have in common."""

from typing import Any, Optional

from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._settings import members, schedule, standing_permission

# The settings of a channel that say who may command the agent. The rest may be credentials.
_ACCESS_SETTINGS = ("dmPolicy", "groupPolicy", "allowFrom", "allow_from", "groupAllowFrom", "allowedUsers")


class Driver:
    """Who drives a session from outside. The session keeps the first; a row tells of each change."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._channel = self._sender = ""

    def is_now(self, channel: Any, sender: Any, time: Any, key: Any = None) -> Optional[Event]:
        channel = text_of(channel) or self._channel
        sender = text_of(sender) or (self._sender if channel == self._channel else "")
        if (channel, sender) == (self._channel, self._sender):
            return None
        self._channel, self._sender = channel, sender
        session = self._session
        session.channel, session.sender = session.channel or channel, session.sender or sender
        session.started = session.started or "remote"
        text = ", ".join(f"{label}: {value}" for label, value in (("channel", channel), ("sender", sender)) if value)
        return session.system("session", text, time, key=key, target="channel")


def sender_label(identifier: Any, name: Any) -> str:
    """The id first, since a sender chooses the name."""
    identifier, name = text_of(identifier), text_of(name)
    return f"{identifier} ({name})" if identifier and name and identifier != name else identifier or name


def channel_access(session: Session, channels: Any) -> Events:
    """A permission row for each rule on who may write to the agent, from a mapping of channels to their settings."""
    for name, channel in channels.items() if isinstance(channels, dict) else ():
        if dig(channel, "enabled") is not False:
            for setting in _ACCESS_SETTINGS:
                yield standing_permission(session, f"channels.{name}.{setting}", dig(channel, setting), "")
            yield from channel_access(session, {f"{name}.{id}": its for id, its in members(channel, "accounts")})


def on_job(session: Session, job: Any) -> Events:
    payload = job["payload"]
    runs = next((payload[name] for name in ("message", "text", "script", "command", "argv") if payload.get(name)), "")
    yield schedule(session, job.get("name") or job.get("id"), runs, job, job.get("createdAtMs"))


def read_jobs(source: Source) -> Events:
    """A `cron/jobs.json`, as OpenClaw and nanobot write it."""
    return source.each(source.config().get("jobs") or (), on_job, Session(source), ref="jobs")
