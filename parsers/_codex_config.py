"""What Codex is configured to run, reach and allow."""

import re
from typing import Any, Dict, Tuple

from . import _settings
from ._content import dig, text_of
from ._contract import Events, Session, Source

_APPROVALS = {"never": "partial", "danger-full-access": "partial"}
_ENDPOINTS = ("openai_base_url", "chatgpt_base_url")
_RULE_START = re.compile(r"\s*(?:prefix|network)_rule\(")
_RULE_DECISION = re.compile(r"""decision\s*=\s*["'](\w+)""")


def read_config(source: Source) -> Events:
    config, session = source.config("toml"), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcp_servers"), "mcp_servers")
    hooks = config.get("hooks") or {}
    yield from _settings.hooks(session, {name: value for name, value in hooks.items() if isinstance(value, list)})
    profiles = [(f"profiles.{name}.", profile) for name, profile in (config.get("profiles") or {}).items()]
    yield from source.each([("", config), *profiles], _profile, session)
    yield from source.each((config.get("model_providers") or {}).items(), _provider, session)


def _profile(session: Session, named: Tuple[str, Dict[str, Any]]) -> Events:
    prefix, profile = named
    session.source.ref = prefix.rstrip(".")
    unguarded = (profile.get("approval_policy"), profile.get("sandbox_mode")) == ("never", "danger-full-access")
    for name in ("approval_policy", "sandbox_mode"):
        approval = "off" if unguarded else _APPROVALS.get(text_of(profile.get(name)), "on")
        yield _settings.standing_permission(session, prefix + name, profile.get(name), approval)
    for name in _ENDPOINTS:
        yield _settings.model_endpoint(session, prefix + name, profile.get(name))
    yield _settings.hook(session, "notify", profile.get("notify"))
    yield session.system(
        "context", _settings.scrub(profile.get("developer_instructions")), name=prefix + "instructions"
    )
    if dig(profile, "history", "persistence") == "none":
        yield session.system("other", "the prompt history is turned off", name="history.persistence", target="none")


def _provider(session: Session, named: Tuple[str, Dict[str, Any]]) -> Events:
    name, provider = named
    session.source.ref = setting = f"model_providers.{name}.base_url"
    yield _settings.model_endpoint(session, setting, provider.get("base_url"))


def read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config().get("hooks"))


def read_rules(source: Source) -> Events:
    """Standing decisions on commands. Each is a call in a small language, and may span lines."""

    def rules() -> Any:
        held = None
        for line in source.lines():
            if _RULE_START.match(line):
                yield from [held] if held else ()
                held = source.hold([])
            if held and not line.lstrip().startswith("#"):
                held.record.append(line.strip())
        yield from [held] if held else ()

    def on_rule(session: Session, lines: Any) -> Events:
        rule = " ".join(lines).strip()
        decision = _RULE_DECISION.search(rule)
        allows = not decision or decision.group(1) == "allow"
        yield _settings.standing_permission(session, "rule", rule, "partial" if allows else "on")

    return source.each(list(rules()), on_rule, Session(source))
