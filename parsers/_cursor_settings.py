"""What Cursor is set to run, reach and allow."""

from typing import Any

from . import _settings
from ._content import text_of
from ._contract import Events, Session, Source
from ._settings import endpoint_setting, grants, hooks_setting, mode, servers_setting, setting_rows, settings_store
from ._vscdb import is_current

APPROVAL_MODES = {"unrestricted": "off", "allowlist": "partial", "auto-review": "partial"}
_FILES = ("mcp.json", "hooks.json", "cli-config.json", "cli.json", "permissions.json")

STORE = settings_store(
    [f"{folder}/{name}" for folder in (".cursor", "cursor", "plugins/local/*") for name in _FILES],
    {
        "mcpServers": servers_setting,
        "hooks": hooks_setting,
        "approvalMode": mode(APPROVAL_MODES),
        "permissions.allow": grants("partial"),
        "terminalAllowlist": grants("partial"),
        "mcpAllowlist": grants("partial"),
    },
)


def _modes(session: Session, name: str, modes: Any) -> Events:
    for entry in modes:
        if entry.get("autoRun") or entry.get("fullAutoRun"):
            switch, approval = ("fullAutoRun", "off") if entry.get("fullAutoRun") else ("autoRun", "partial")
            # Running everything is a refinement of auto-run, and may stay set when that is switched off.
            approval = approval if entry.get("autoRun", True) else ""
            yield _settings.standing_permission(session, f"{name}.{entry.get('id')}.{switch}", True, approval)


_STATE = {
    "composerState.modes4": _modes,
    "composerState.useYoloMode": grants("partial"),
    "composerState.yoloEnableRunEverything": grants("off"),
    "composerState.yoloCommandAllowlist": grants("partial"),
    "composerState.mcpAllowedTools": grants("partial"),
    "openAIBaseUrl": endpoint_setting,
}


def _on_state(source: Source, _key: str, state: Any) -> Events:
    return setting_rows(Session(source), state if is_current(source) else {}, _STATE)


STATE_ITEMS = {r".*persistentStorage\.applicationUser": _on_state}


def remote_control(source: Source) -> Events:
    """The key says enough, and its value may be a credential."""

    def on_row(row: Any) -> Events:
        text = f"this machine is enrolled to be driven remotely ({text_of(row['key'])})"
        yield Session(source).system("other", text, name="remote_control")

    prefix = ("key", "remoteAgentHost.enrolled.")
    return source.each(source.database().rows("ItemTable", prefix=prefix, columns=("key",)), on_row)
