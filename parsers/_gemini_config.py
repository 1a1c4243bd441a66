"""What Gemini CLI and Qwen Code are configured to run, reach and allow."""

from typing import Any, Dict, List

from . import _settings
from ._content import dig, text_of
from ._contract import Events, Session, Source, Store

MODES = {
    "yolo": "off",
    "auto_edit": "partial",
    "auto-edit": "partial",
    "auto": "partial",
    "default": "on",
    "plan": "on",
}
_MODE_SETTINGS = ("general.defaultApprovalMode", "tools.approvalMode", "approvalMode")
_GRANTS = ("tools.allowed", "allowedTools", "tools.autoAccept", "autoAccept", "permissions.allow")
_ENDPOINTS = ("security.auth.baseUrl", "model.baseUrl")
# Commands that the agent runs to find and call further tools.
_TOOL_COMMANDS = ("tools.discoveryCommand", "tools.callCommand", "toolDiscoveryCommand", "toolCallCommand")


def _read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)

    def setting(name: str) -> Any:
        source.ref = name
        return dig(settings, *name.split("."))

    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    hooks = settings.get("hooks")
    yield from _settings.hooks(session, hooks if isinstance(hooks, dict) else None)
    for name in _MODE_SETTINGS:
        yield _settings.standing_permission(session, name, setting(name), MODES.get(text_of(setting(name)), ""))
    for name in _GRANTS:
        yield _settings.standing_permission(session, name, setting(name) or None, "partial")
    for name in _TOOL_COMMANDS:
        yield _settings.hook(session, name, setting(name))
    for name in _ENDPOINTS:
        yield _settings.model_endpoint(session, name, setting(name))
    yield from source.each((setting("modelProviders") or {}).items(), _provider, session)
    if setting("general.chatRecording") is False:
        yield session.system("other", "transcripts are turned off", name=source.ref, target="false")
    _retention(source, setting("general.sessionRetention"))


def _provider(session: Session, named: Any) -> Events:
    name, models = named
    urls = (dig(model, "baseUrl") for model in dig(models, "models") or models)
    for url in dict.fromkeys(urls):
        yield _settings.model_endpoint(session, f"modelProviders.{name}.baseUrl", url)


def _retention(source: Source, retention: Any) -> None:
    age = text_of(dig(retention, "maxAge"))
    days = {"d": 1, "w": 7, "m": 30}.get(age[-1:])
    if dig(retention, "enabled") is False:
        source.keeps_transcripts_for(10**5)
    elif days and age[:-1].isdecimal():
        source.keeps_transcripts_for(days * int(age[:-1]))


def _read_policy(source: Source) -> Events:
    def on_rule(session: Session, rule: Dict[str, Any]) -> Events:
        event = _settings.standing_permission(session, "rule", rule, "partial" if rule["decision"] == "allow" else "on")
        if event:
            scope = [rule.get(name) for name in ("decision", "mcpName", "toolName", "commandPrefix", "commandRegex")]
            event.target = _settings.scrub(text_of(scope).replace("\n", " "))
        yield event

    return source.each(source.config("toml").get("rule") or (), on_rule, Session(source), ref="rule")


def stores(*folders: str) -> List[Store]:
    """`folders` are the agent's own in a home or project, and those of machine policy."""
    prefixes = [*(f"{folder}/" for folder in folders), "/"]  # the last is for a Docker volume
    files = ("settings.json", "system-defaults.json", "extensions/*/*-extension.json", "extensions/*/hooks/hooks.json")
    return [
        Store([prefix + name for name in files for prefix in prefixes], _read_settings),
        Store([prefix + "policies/*.toml" for prefix in prefixes], _read_policy),
    ]
