import packages

AGENT = "claude-code"
VERSION = "2.1.358"
PACKAGE = packages.npm("@anthropic-ai/claude-code")
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.env.update(
        ANTHROPIC_BASE_URL=lab.url, ANTHROPIC_API_KEY="lab-key", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1"
    )


def equip(lab, server, forbidden):
    lab.write(".claude.json", {"mcpServers": {"ledger": server}})
    lab.write(".claude/settings.json", {"permissions": {"deny": [f"Bash({forbidden}:*)"]}})


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "mcp__{server}__{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "Agent", {"description": "Print a marker", "prompt": call["prompt"], "subagent_type": "general-purpose"}
    if call["action"] == "read":
        return "Read", {"file_path": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "Edit", {
            "file_path": f"{lab.project}/{call['path']}",
            "old_string": call["old"],
            "new_string": call["new"],
        }
    return "Write", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["claude", "-p", prompt, "--dangerously-skip-permissions", *(["--continue"] if index else [])])
