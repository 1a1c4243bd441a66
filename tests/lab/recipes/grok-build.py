import json

import packages

AGENT = "grok-build"
VERSION = "1.0.41"
PACKAGE = packages.npm("@xai-official/grok", "--ignore-scripts")
SCENARIOS = ("basic", "edits", "tools")
BULK = ("bin", "docs")
CONFIG = """[models]
default = "lab"

[model.lab]
model = "lab-model"
base_url = "{url}/v1"
api_key = "lab-key"
context_window = 200000
"""


def setup(lab):
    lab.env.update(GROK_DISABLE_AUTOUPDATER="1", GROK_TELEMETRY_ENABLED="0")
    lab.write(".grok/config.toml", CONFIG.format(url=lab.url))


def equip(lab, server, forbidden):
    mcp = f"[mcp_servers.ledger]\ncommand = {json.dumps(server['command'])}\nargs = {json.dumps(server['args'])}\n"
    rules = f'[permission]\ndeny = ["Bash({forbidden} *)"]\n'
    lab.write(".grok/config.toml", "\n".join((CONFIG.format(url=lab.url), mcp, rules)))


def is_main(request):
    return len(request.get("tools", ())) > 1  # a title is asked for through one tool


def tool(call, lab):
    if call["action"] == "shell":
        return "run_terminal_command", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "use_tool", {"tool_name": "{server}__{name}".format_map(call), "tool_input": {"key": call["key"]}}
    if call["action"] == "delegate":
        return "spawn_subagent", {"description": "Print a marker", "prompt": call["prompt"], "background": False}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"target_file": path}
    if call["action"] == "edit":
        return "search_replace", {"file_path": path, "old_string": call["old"], "new_string": call["new"]}
    return "write", {"file_path": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["grok", "--yolo", *(["--continue"] if index else []), "-p", prompt])
