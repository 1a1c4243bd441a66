import json

import packages

AGENT = "oh-my-pi"
VERSION = "18.2.3"
PACKAGE = packages.npm("@oh-my-pi/pi-coding-agent", "--ignore-scripts bun@1.4.4")
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.env["PATH"] = f"{lab.prefix}/node_modules/@oven/bun-linux-x64/bin:{lab.env['PATH']}"
    lab.env["PI_EDIT_VARIANT"] = "replace"  # the usual one needs a hash that only a read gives
    lab.write(
        ".omp/agent/models.yml",
        {
            "providers": {
                "lab": {
                    "baseUrl": lab.url + "/v1",
                    "api": "openai-completions",
                    "apiKey": "lab-key",
                    "models": [{"id": "lab-model", "reasoning": True}],
                }
            }
        },
    )


def equip(lab, server, forbidden):
    lab.write(".omp/agent/mcp.json", {"mcpServers": {"ledger": server}})
    lab.write(".omp/agent/config.yml", {"bash": {"patterns": [{"match": f"{forbidden} *", "approval": "deny"}]}})


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    if call["action"] == "mcp":
        return "write", {
            "path": "xd://mcp__{server}_{name}".format_map(call),
            "content": json.dumps({"key": call["key"]}),
        }
    if call["action"] == "delegate":
        return "task", {"context": "A check", "tasks": [{"agent": "task", "task": call["prompt"]}]}
    if call["action"] == "read":
        return "read", {"path": call["path"]}
    if call["action"] == "edit":
        return "edit", {"path": call["path"], "old_string": call["old"], "new_string": call["new"]}
    return "write", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["omp", "--model", "lab/lab-model", *(["--continue"] if index else []), "-p", prompt])


def finish(lab):  # a 7 MB list of every vendor's models and hosts; BULK drops only folders
    lab.run(["sh", "-c", "rm -f ~/.omp/agent/models.db*"])
