"""Zed's tools. A call does not say where its tool came from, but whatever is not built in is an MCP server's."""

import re
from typing import Any, Dict, Iterator, Set, Tuple

from ._content import dig, text_of
from ._contract import Source, Tool
from ._settings import members
from ._transcripts import peek_settings

SETTINGS = ("zed/settings.json", ".zed/settings.json", "zed/global_settings.json")
MCP_NAMES = r"mcp:(.+?):(.+)"
SHELLS = ("terminal", "sandboxed_terminal", "bash")
_KINDS = (
    (Tool("shell", "command"), " ".join(SHELLS)),
    (Tool("code", "lua_script"), "lua_interpreter"),
    (Tool("read", "path"), "read_file contents"),
    (Tool("write", "path"), "edit_file edit_files streaming_edit_file write_file create_file find_replace_file"),
    (Tool("write", "path"), "create_directory rename rename_symbol apply_code_action"),
    (Tool("write", "paths"), "save_file restore_file_from_disk"),
    (Tool("write", lambda call: [call["source_path"], call["destination_path"]]), "move_path copy_path"),
    (Tool("delete", "path"), "delete_path"),
    (Tool("search", ("regex", "glob", "path")), "grep regex_search find_path path_search list_directory diagnostics"),
    (Tool("search", ("path", "symbol")), "find_references go_to_definition code_symbols symbol_info"),
    (Tool("web", ("url", "query")), "fetch web_search search_web"),
    (Tool("subagent", ("message", "task_prompt", "prompt", "label")), "spawn_agent subagent create_thread"),
    (Tool("other", "path_or_url"), "open"),
    (Tool("other"), "now thinking batch_tool code_actions get_code_actions project_notifications skill ask_user"),
    (Tool("other"), "update_plan update_title list_agents_and_models"),
)
# The first releases join the words of a name with `-`.
TOOLS: Dict[str, Tool] = {
    spelling: tool for tool, names in _KINDS for name in names.split() for spelling in (name, name.replace("_", "-"))
}


class Servers:
    """What the settings in the same home say of which server has which tool."""

    def __init__(self, source: Source) -> None:
        self._names: Set[str] = set()
        self._owners: Dict[str, Set[str]] = {}
        for settings in peek_settings(source, SETTINGS):
            agent = settings.get("agent") or settings.get("assistant")
            for holder in (settings, *(profile for _, profile in members(agent, "profiles"))):
                self._names.update(text_of(name) for name, _ in members(holder, "context_servers"))
            for server, tool in _listed_tools(agent):
                self._names.add(server)
                self._owners.setdefault(tool, set()).add(server)

    def target(self, tool: str) -> str:
        """`server/tool`, or the tool alone if its server cannot be told. Zed prefixes a name that two servers share."""
        owners = self._owners.get(tool, set())
        if len(owners) == 1:
            return f"{min(owners)}/{tool}"
        for server in sorted(self._names, key=lambda name: (-len(name), name)):
            for prefix in (f"{server}_", re.sub(r"[\W_]+", "_", server.lower()) + "_"):
                if tool.startswith(prefix) and tool != prefix:
                    return f"{server}/{tool[len(prefix) :]}"
        return tool


def _listed_tools(agent: Any) -> Iterator[Tuple[str, str]]:
    for _, profile in members(agent, "profiles"):
        for server, preset in members(profile, "context_servers"):
            yield from ((text_of(server), text_of(tool)) for tool, _ in members(preset, "tools"))
    for rule, _ in members(dig(agent, "tool_permissions"), "tools"):
        named = re.fullmatch(MCP_NAMES, text_of(rule))
        if named:
            yield named.group(1), named.group(2)
