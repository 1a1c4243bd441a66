"""The stores that OpenCode and Kilo Code's CLI share, with their settings files."""

from typing import Any, List, Union

from . import _settings
from ._content import dig
from ._contract import Events, Group, Session, Source, Store
from ._opencode_db import read_database
from ._opencode_storage import STORAGE
from ._opencode_traces import read_history, read_log
from ._settings import script_store

SKIPS = ("storage/session_diff/*", "storage/todo/*", "frecency.jsonl", "snapshot/**", "tool-output/**")


def read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcp"), "mcp")
    yield from source.each(config.get("plugin") or (), _on_plugin, session, ref="plugin")
    yield from source.each((config.get("provider") or {}).items(), _on_provider, session)
    yield from source.each((dig(config, "experimental", "hook") or {}).items(), _on_hook, session)
    rules = [("permission", config.get("permission"))]
    rules += [(f"agent.{name}.permission", dig(own, "permission")) for name, own in (config.get("agent") or {}).items()]
    for setting, rule in rules:
        source.ref = setting
        yield _settings.standing_permission(session, setting, rule, _approval(rule))


def _on_plugin(session: Session, plugin: Any) -> Events:
    yield _settings.hook(session, "plugin", plugin[0] if isinstance(plugin, list) else plugin)


def _on_provider(session: Session, pair: Any) -> Events:
    session.source.ref = setting = f"provider.{pair[0]}.options.baseURL"
    yield _settings.model_endpoint(session, setting, dig(pair[1], "options", "baseURL"))


def _on_hook(session: Session, pair: Any) -> Events:
    trigger, hooks = pair
    for group in hooks.values() if isinstance(hooks, dict) else [hooks]:  # `file_edited` has a list for each glob
        yield from (_settings.hook(session, trigger, hook) for hook in group)


def _approval(rule: Any) -> str:
    verdicts = _verdicts(rule)
    if set(verdicts) == {"allow"} and (rule == "allow" or dig(rule, "*") == "allow"):
        return "off"
    return "partial" if "allow" in verdicts else "on"


def _verdicts(rule: Any) -> List[str]:
    return [word for inner in rule.values() for word in _verdicts(inner)] if isinstance(rule, dict) else [str(rule)]


def stores(name: str) -> List[Union[Store, Group]]:
    """`name` is what the program calls its folders and files."""
    configs = [f"{stem}.{ending}" for stem in (name, "opencode") for ending in ("json", "jsonc")]
    return [
        Store((f"{name}*.db", "opencode*.db"), read_database),
        STORAGE,
        Store(("prompt-history.jsonl", "prompt-stash.jsonl"), read_history, rank=2, secondary=True),
        Store("log/*.log", read_log, rank=2, secondary=True, fallback=True),
        Store((*configs, f".config/{name}/config.json"), read_config),
        script_store([f"*{name}*/{folder}/*.[jt]s" for folder in ("plugin", "plugins", "tool", "tools")], "plugin"),
    ]
