"""Cursor's tools, under the names of the editor's records and those that the model sees."""

from typing import Any, Dict

from ._content import dig, text_of
from ._tools import Tool, patch_paths, path_of

_PATH_KEYS = (
    *("path", "file_path", "filePath", "target_file", "targetFile", "relativeWorkspacePath", "relative_workspace_path"),
    *("target_notebook", "target_directory", "targetDirectory", "directoryPath", "effectiveUri", "paths"),
)
_QUERY_KEYS = ("pattern", "query", "glob_pattern", "globPattern", "search_term", "searchTerm")


def _path(arguments: Any) -> Any:
    path = next(filter(None, map(arguments.get, _PATH_KEYS)), "")
    return path if isinstance(path, list) else path_of(path)


def _patched(arguments: Any) -> Any:
    if not isinstance(arguments, dict):
        return patch_paths(arguments)
    return patch_paths(arguments.get("input") or arguments.get("patch")) or _path(arguments)


def mcp_target(arguments: Any) -> str:
    call = dig(arguments, "tools", 0) or arguments
    server = next(filter(None, map(call.get, ("server", "serverName", "providerIdentifier", "namespace"))), "")
    tool = next(filter(None, map(call.get, ("toolName", "tool_name", "name", "uri"))), "")
    return "/".join(filter(None, map(text_of, (server, tool))))


_KINDS = (
    (Tool("shell", ("command", "cmd")), "Shell Bash run_terminal_cmd run_terminal_command run_terminal_command_v2"),
    (Tool("shell", "chars"), "WriteShellStdin write_shell_stdin"),
    (Tool("read", _path), "Read ReadFile read_file read_file_v2 ReadLints read_lints"),
    (Tool("search", _path), "LS list_dir list_dir_v2"),
    (Tool("write", _path), "Write write write_file create_file Edit StrReplace MultiEdit MultiStrReplace EditNotebook"),
    (Tool("write", _path), "edit_file edit_file_v2 search_replace edit_notebook reapply"),
    (Tool("write", _patched), "ApplyPatch apply_patch"),
    (Tool("delete", _path), "Delete delete_file"),
    (Tool("search", _QUERY_KEYS), "Grep grep rg grep_search ripgrep_search ripgrep_raw_search search"),
    (Tool("search", _QUERY_KEYS), "Glob glob_file_search file_search"),
    (Tool("search", _QUERY_KEYS), "SemanticSearch codebase_search semantic_search_full"),
    (Tool("web", ("url", *_QUERY_KEYS)), "WebSearch web_search WebFetch web_fetch Fetch fetch mcp_web_fetch"),
    (Tool("mcp", mcp_target), "CallMcpTool call_mcp_tool CallDynamicTool FetchMcpResource read_mcp_resource"),
    (Tool("mcp", mcp_target), "ListMcpResources list_mcp_resources"),
    (Tool("subagent", ("description", "name", "prompt")), "Task task task_v2 Subagent"),
)
TOOLS: Dict[str, Tool] = {name: tool for tool, names in _KINDS for name in names.split()}
# Either half may hold the separator, so the split is a guess unless the call's parameters name the server.
MCP_NAMES = r"mcp(?:-(.+)-([^-]+)|_([^_]+)_(.+))"
