"""Settings read by a table from a setting's name to the rows that it makes."""

from typing import Any, Callable, Mapping

from . import _settings
from ._content import dig
from ._contract import Events, Patterns, Session, Source, Store

Rule = Callable[[Session, str, Any], Events]


def setting_rows(session: Session, settings: Mapping[str, Any], table: Mapping[str, Rule]) -> Events:
    """A name with dots is one key, as editors write it, or else a path of keys."""
    source = session.unit.current
    where = f"{source.ref}." if source.ref else ""
    found = ((name, settings[name] if name in settings else dig(settings, *name.split("."))) for name in table)

    def handle(pair: Any) -> Events:
        name, value = pair
        source.ref = where + name
        return table[name](session, name, value)

    return source.each([pair for pair in found if pair[1]], handle)


def settings_store(files: Patterns, table: Mapping[str, Rule]) -> Store:
    def read(source: Source) -> Events:
        return setting_rows(Session(source), source.config("json"), table)

    return Store(files, read)


def servers(session: Session, name: str, value: Any) -> Events:
    return _settings.mcp_servers(session, value, name)


def hooks(session: Session, name: str, value: Any) -> Events:
    return _settings.hooks(session, value, name)


def endpoint(session: Session, name: str, value: Any) -> Events:
    yield _settings.model_endpoint(session, name, value)


def grants(approval: str) -> Rule:
    """For a switch or a list that, when set, lets calls go unasked."""

    def rule(session: Session, name: str, value: Any) -> Events:
        if not isinstance(value, dict) or any(value.values()):
            yield _settings.standing_permission(session, name, value, approval)

    return rule


def mode(approvals: Mapping[str, str]) -> Rule:
    """For a setting whose value names a permission mode."""

    def rule(session: Session, name: str, value: Any) -> Events:
        yield _settings.standing_permission(session, name, value, approvals.get(value, ""))

    return rule
