"""The settings of Cline and its forks. Their state also holds keys, so only the settings named here are read."""

import re
from typing import Any, Dict

from . import _settings
from ._content import dig
from ._contract import Events, Session, Source

_YOLO = ("yoloModeToggled", "yoloMode", "autoApproveAllToggled")
_ENDPOINT = re.compile(r"\w*(?:BaseUrl|BedrockEndpoint)")


def read_mcp_settings(source: Source) -> Events:
    return _settings.mcp_servers(Session(source), source.config().get("mcpServers"))


def read_state(source: Source) -> Events:
    return state_rows(Session(source), source.config())


def state_rows(session: Session, state: Dict[str, Any]) -> Events:
    for setting in _YOLO:
        if state.get(setting) is True:
            yield _settings.standing_permission(session, setting, True, "off")
    actions = dig(state, "autoApprovalSettings", "actions")
    if isinstance(actions, dict) and dig(state, "autoApprovalSettings", "enabled") is not False:
        allowed = [name for name, value in actions.items() if value is True]
        yield _settings.standing_permission(session, "autoApprovalSettings", allowed, "partial")
    if state.get("autoApprovalEnabled") is True:
        allowed = [name for name, value in state.items() if name.startswith("alwaysAllow") and value is True]
        yield _settings.standing_permission(session, "autoApprovalEnabled", allowed, "partial")
        if state.get("alwaysAllowExecute") is True:
            yield _settings.standing_permission(session, "allowedCommands", state.get("allowedCommands"), "partial")
    for setting, value in state.items():
        if _ENDPOINT.fullmatch(setting):
            yield _settings.model_endpoint(session, setting, value)
