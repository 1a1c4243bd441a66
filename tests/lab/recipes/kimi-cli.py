"""Kimi CLI, the Python program that Kimi Code replaced. It keeps another folder and another format."""

import packages

AGENT = "kimi-cli"
VERSION = "1.49.0"
PACKAGE = packages.pypi("kimi-cli")
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.run("mkdir tools")  # its WriteFile makes no folder
    lab.env.update(KIMI_CLI_NO_AUTO_UPDATE="1", KIMI_DISABLE_TELEMETRY="1")
    lab.write(
        ".kimi/config.toml",
        f"""default_model = "lab"

[providers.lab]
type = "openai_legacy"
base_url = "{lab.url}/v1"
api_key = "lab-key"
reasoning_key = "reasoning_content"

[models.lab]
provider = "lab"
model = "lab-model"
max_context_size = 200000
""",
    )


def equip(lab, server, forbidden):
    # A session lists a server's tools only if a turn had to wait for it to start.
    slow = {"command": "sh", "args": ["-c", 'sleep 10; exec "$@"', "sh", server["command"], *server["args"]]}
    lab.write(".kimi/mcp.json", {"mcpServers": {"ledger": slow}})
    check = f"if grep -q {forbidden}; then echo No new folders. >&2; exit 2; fi"
    lab.run(["sh", "-c", "cat >> ~/.kimi/config.toml"], f'\n[[hooks]]\nevent = "PreToolUse"\ncommand = "{check}"\n')


def tool(call, lab):
    if call["action"] == "shell":
        return "Shell", {"command": call["command"]}
    if call["action"] == "mcp":
        return call["name"], {"key": call["key"]}
    if call["action"] == "delegate":
        return "Agent", {"description": "Print a marker", "prompt": call["prompt"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "ReadFile", {"path": path}
    if call["action"] == "edit":
        return "StrReplaceFile", {"path": path, "edit": {"old": call["old"], "new": call["new"]}}
    return "WriteFile", {"path": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kimi", "--print", *(["--continue"] if index else []), "--prompt", prompt])
