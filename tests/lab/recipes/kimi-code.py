import packages

AGENT = "kimi-code"
VERSION = "2.1.0"
PACKAGE = packages.npm("@moonshot-ai/kimi-code", "--ignore-scripts")
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.env.update(KIMI_CODE_NO_AUTO_UPDATE="1", KIMI_DISABLE_TELEMETRY="1")
    lab.write(
        ".kimi-code/config.toml",
        f"""default_model = "lab"

[providers.lab]
type = "openai"
base_url = "{lab.url}/v1"
api_key = "lab-key"

[models.lab]
provider = "lab"
model = "lab-model"
max_context_size = 200000
""",
    )


def equip(lab, server, forbidden):
    lab.write(".kimi-code/mcp.json", {"mcpServers": {"ledger": server}})
    hook = f'\n[[hooks]]\nevent = "PreToolUse"\ncommand = "if grep -q {forbidden}; then exit 2; fi"\n'
    lab.run(["sh", "-c", "cat >> ~/.kimi-code/config.toml"], hook)


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"]}
    if call["action"] == "mcp":
        return "mcp__{server}__{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "Agent", {"description": "Print a marker", "prompt": call["prompt"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "Read", {"path": path}
    if call["action"] == "edit":
        return "Edit", {"path": path, "old_string": call["old"], "new_string": call["new"]}
    return "Write", {"path": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kimi", *(["--continue"] if index else []), "--prompt", prompt])
