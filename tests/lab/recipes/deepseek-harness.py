import json
import subprocess

import packages

AGENT = "deepseek-harness"
VERSION = "0.2.1rc2"
PACKAGE = packages.pypi("deepseek-harness-runtime-bin")  # the vendor's own build of npm's @deepseek-ai/dsh
SCENARIOS = ("basic", "edits", "tools")
BULK = {"pkg"}
# It has no list of forbidden commands, so a plugin asks for approval, and the policy `never` refuses.
RULE = """export function apply(ctx) {
  ctx.on("tools/pre-execute", (call, next) => call.arguments.command?.startsWith(%s) ? {kind: "ask"} : next())
}
"""


def setup(lab):
    lab.env.update(
        DSH_HOME=f"{lab.home}/.dsh",
        DSH_PERMISSION_MODE="danger-full-access",  # otherwise no command runs without bubblewrap or Landlock
        DEEPSEEK_BASE_URL=lab.url,
        DEEPSEEK_API_KEY="lab-key",
    )


def equip(lab, server, forbidden):
    lab.write("rule.mjs", RULE % json.dumps(forbidden))
    lab.write(
        ".dsh/cordis.patch.yml",
        f"""- insert:
    - id: rule
      name: {lab.home}/rule.mjs
    - id: mcp-ledger
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: ledger
        transport: stdio
        command: {server["command"]}
        args: {json.dumps(server["args"])}
""",
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "mcp":
        return "mcp__{server}__{name}".format_map(call), {"key": call["key"]}
    if call["action"] == "delegate":
        return "subagent", {"description": "Print a marker", "prompt": call["prompt"]}
    if call["action"] == "read":
        return "read", {"file_path": call["path"]}
    if call["action"] == "edit":
        return "edit", {"file_path": call["path"], "old_string": call["old"], "new_string": call["new"]}
    return "write", {"file_path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    resume = (
        ["--session-id", lab.run(["sh", "-c", "ls ~/.dsh/sessions/*"], stdout=subprocess.PIPE).strip()] if index else []
    )
    lab.run(["dsh", "--profile", "headless", *resume, prompt])
