"""Copilot Chat's tools. The model knows each by one name, and the editor's view of a call by another."""

from typing import Any, Dict

from ._tools import Tool, patch_paths


def _replaced(arguments: Any) -> Any:
    return list(dict.fromkeys(item["filePath"] for item in arguments["replacements"]))


def _task(arguments: Any) -> Any:
    task = arguments["task"]
    return " ".join([task["command"], *(task.get("args") or ())])


_FILE, _QUERY = ("filePath", "path", "filePaths", "dirPath"), ("query", "symbolName")
# The model's name, what the tool does, and the editor's ids for it.
_KINDS = (
    ("run_in_terminal", Tool("shell", "command"), "copilot_runInTerminal runInTerminal"),
    ("send_to_terminal", Tool("shell", "command"), ""),
    ("create_and_run_task", Tool("shell", _task), "copilot_createAndRunTask"),
    ("run_task", Tool("other", "id"), ""),
    ("get_terminal_output", Tool("other", "id"), "copilot_getTerminalOutput"),
    ("run_notebook_cell", Tool("code", _FILE), "copilot_runNotebookCell"),
    ("run_playwright_code", Tool("code", "code"), ""),
    ("read_file", Tool("read", _FILE), "copilot_readFile"),
    ("view_image", Tool("read", _FILE), "copilot_viewImage"),
    ("get_errors", Tool("read", _FILE), "copilot_getErrors"),
    ("get_changed_files", Tool("read", "repositoryPath"), "copilot_getChangedFiles"),
    ("copilot_getNotebookSummary", Tool("read", _FILE), ""),
    ("read_notebook_cell_output", Tool("read", _FILE), "copilot_readNotebookCellOutput"),
    ("list_dir", Tool("search", _FILE), "copilot_listDirectory"),
    ("read_project_structure", Tool("search"), "copilot_readProjectStructure"),
    ("file_search", Tool("search", _QUERY), "copilot_findFiles"),
    ("grep_search", Tool("search", _QUERY), "copilot_findTextInFiles"),
    ("semantic_search", Tool("search", _QUERY), "copilot_searchCodebase"),
    ("search_workspace_symbols", Tool("search", _QUERY), "copilot_searchWorkspaceSymbols"),
    ("list_code_usages", Tool("search", _QUERY), "copilot_listCodeUsages"),
    ("test_search", Tool("search", _FILE), "copilot_findTestFiles"),
    ("create_file", Tool("write", _FILE), "copilot_createFile"),
    ("create_directory", Tool("write", _FILE), "copilot_createDirectory"),
    ("insert_edit_into_file", Tool("write", _FILE), "copilot_insertEdit vscode_editFile vscode_editFile_internal"),
    ("replace_string_in_file", Tool("write", _FILE), "copilot_replaceString"),
    ("multi_replace_string_in_file", Tool("write", _replaced), "copilot_multiReplaceString"),
    ("edit_notebook_file", Tool("write", _FILE), "copilot_editNotebook"),
    ("apply_patch", Tool("write", lambda arguments: patch_paths(arguments["input"])), "copilot_applyPatch"),
    ("fetch_webpage", Tool("web", ("urls", "url")), "copilot_fetchWebPage vscode_fetchWebPage_internal"),
    ("open_simple_browser", Tool("web", "url"), "copilot_openSimpleBrowser"),
    ("open_browser_page", Tool("web", "url"), ""),
    ("navigate_page", Tool("web", "url"), ""),
    ("github_repo", Tool("web", "repo"), "copilot_githubRepo"),
    ("runSubagent", Tool("subagent", ("description", "prompt")), ""),
    ("search_subagent", Tool("subagent", ("description", "query")), ""),
    ("execution_subagent", Tool("subagent", ("description", "query")), ""),
    ("install_extension", Tool("other", "id"), "copilot_installExtension"),
    ("run_vscode_command", Tool("other", "commandId"), "copilot_runVscodeCommand"),
    ("memory", Tool("other", "path"), "copilot_memory"),
)
MODEL_NAMES: Dict[str, str] = {alias: name for name, _, aliases in _KINDS for alias in (name, *aliases.split())}
TOOLS: Dict[str, Tool] = {alias: tool for name, tool, aliases in _KINDS for alias in (name, *aliases.split())}
# Either half may hold `_`, so the split is a guess unless the editor's view of the call names the server.
MCP_NAMES = r"mcp_([^_]+)_(.+)"
