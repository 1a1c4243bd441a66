import opencode_settings
import packages

AGENT = "opencode"
VERSION = "1.19.5"
PACKAGE = packages.npm("opencode-ai", "--ignore-scripts")
BINARY = "node_modules/opencode-linux-x64/bin/opencode"
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.env.update(
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        npm_config_offline="true",
        npm_config_registry=lab.url,
    )
    opencode_settings.write(lab, "opencode")


def equip(lab, server, forbidden):
    mcp = {"ledger": {"type": "local", "command": [server["command"], *server["args"]]}}
    lab.write(".config/opencode/opencode.jsonc", {"mcp": mcp, "permission": {"bash": {f"{forbidden} *": "deny"}}})


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "{server}_{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "task", {"description": "Print a marker", "prompt": call["prompt"], "subagent_type": "general"}
    if call["action"] == "read":
        return "read", {"filePath": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "edit", {"filePath": f"{lab.project}/{call['path']}", "oldString": call["old"], "newString": call["new"]}
    return "write", {"filePath": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run([lab.prefix / BINARY, "run", *(["--continue"] if index else [])], prompt)
