import re

import packages

AGENT = "gemini-cli"
VERSION = "0.72.0"
PACKAGE = packages.npm("@google/gemini-cli")
SCENARIOS = ("basic", "edits", "tools")
SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}


def setup(lab):
    lab.env.update(GOOGLE_GEMINI_BASE_URL=lab.url, GEMINI_API_KEY="lab-key")
    lab.write(".gemini/settings.json", SETTINGS)
    lab.write(".gemini/trustedFolders.json", {lab.project: "TRUST_FOLDER"})


def is_main(request):
    return any(tool.get("functionDeclarations") for tool in request.get("tools", []))


def steps(script):
    """The shell tool refuses `$(`, so the sums are done here. The quotes keep each result out of the command's text."""

    def literal(match):
        a, b = int(match[1]), int(match[3])
        return f"'{a * b if match[2] == '*' else a + b}'"

    for step in script:
        for call in step.get("calls", []):
            if call["action"] == "shell":
                call["command"] = re.sub(r"\$\(\((\d+)([*+])(\d+)\)\)", literal, call["command"])
    return list(script)


def equip(lab, server, forbidden):
    lab.write(".gemini/settings.json", {**SETTINGS, "mcpServers": {"ledger": server}})
    rule = f'toolName = "run_shell_command"\ncommandPrefix = "{forbidden}"\ndecision = "deny"\npriority = 900\n'
    lab.write(".gemini/policies/lab.toml", "[[rule]]\n" + rule)


def shape(reply, request):
    """A subagent has to end with a call."""
    offered = [one["name"] for tool in request["tools"] for one in tool.get("functionDeclarations", [])]
    if "complete_task" in offered and not reply.calls:
        reply.calls = [("call_endlab", "complete_task", {"result": {"response": "Done."}})]
    return reply


def tool(call, lab):
    if call["action"] == "shell":
        return "run_shell_command", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "mcp_{server}_{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "invoke_agent", {"agent_name": "generalist", "prompt": call["prompt"]}
    if call["action"] == "read":
        return "read_file", {"file_path": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "replace", {
            "file_path": f"{lab.project}/{call['path']}",
            "instruction": "Edit it",
            "old_string": call["old"],
            "new_string": call["new"],
        }
    return "write_file", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(
        ["gemini", "--yolo", "-m", "gemini-2.5-pro", f"--prompt={prompt}", *(["--resume", "latest"] if index else [])]
    )
