from pathlib import PurePosixPath

import packages

AGENT = "copilot-cli"
VERSION = "1.0.102"
PACKAGE = packages.npm("@github/copilot")
BULK = {"pkg"}
SCENARIOS = ("basic", "edits", "tools")
rules = []


def setup(lab):
    lab.env.update(
        COPILOT_OFFLINE="true",
        COPILOT_PROVIDER_BASE_URL=f"{lab.url}/v1",
        COPILOT_PROVIDER_API_KEY="lab-key",
        COPILOT_MODEL="lab-model",
    )


def equip(lab, server, forbidden):
    lab.write(".copilot/mcp-config.json", {"mcpServers": {"ledger": {"type": "local", "tools": ["*"], **server}}})
    rules.append(f"--deny-tool=shell({forbidden})")


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "{server}-{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "task", {
            "name": "marker",
            "description": "Print a marker",
            "prompt": call["prompt"],
            "agent_type": "general-purpose",
        }
    if call["action"] == "read":
        return "view", {"path": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "edit", {"path": f"{lab.project}/{call['path']}", "old_str": call["old"], "new_str": call["new"]}
    lab.run(["mkdir", "-p", PurePosixPath(call["path"]).parent])  # `create` makes no folder
    return "create", {"path": f"{lab.project}/{call['path']}", "file_text": call["content"]}


def turn(lab, prompt, index):
    lab.run(["copilot", "--allow-all", *rules, f"--prompt={prompt}", *(["--continue"] if index else [])])
