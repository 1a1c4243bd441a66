import packages

AGENT = "codex-cli"
VERSION = "0.177.4"
PACKAGE = packages.npm("@openai/codex")
MODEL = "gpt-5.5"
BULK = {".system"}
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.env["LAB_KEY"] = "lab-key"
    lab.write(
        ".codex/config.toml",
        f"""model = "{lab.recipe.MODEL}"
model_provider = "lab"

[model_providers.lab]
name = "lab"
base_url = "{lab.url}/v1"
env_key = "LAB_KEY"
wire_api = "responses"
""",
    )


def equip(lab, server, forbidden):
    lab.run(["codex", "mcp", "add", "ledger", "--", server["command"], *server["args"]])
    lab.write(".codex/rules/lab.rules", f'prefix_rule(pattern=["{forbidden}"], decision="forbidden")\n')


def tool(call, lab):
    if call["action"] == "shell":
        return "exec_command", {"cmd": call["command"]}
    if call["action"] == "mcp":
        return "mcp__{server}.{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "multi_agent_v1.spawn_agent", {"message": call["prompt"]}
    if call["action"] == "read":
        return "exec_command", {"cmd": f"cat '{call['path']}'"}
    if call["action"] == "edit":
        hunk = "".join(
            f"{sign}{line}\n" for sign, key in (("-", "old"), ("+", "new")) for line in call[key].splitlines()
        )
        return "apply_patch", f"*** Begin Patch\n*** Update File: {call['path']}\n@@\n{hunk}*** End Patch\n"
    added = "".join(f"+{line}\n" for line in call["content"].splitlines())
    return "apply_patch", f"*** Begin Patch\n*** Add File: {call['path']}\n{added}*** End Patch\n"


def turn(lab, prompt, index):
    lab.run(
        [
            "codex",
            "exec",
            "--dangerously-bypass-approvals-and-sandbox",
            *(["resume", "--last"] if index else []),
            prompt,
        ]
    )
