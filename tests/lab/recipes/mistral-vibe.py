import json

import packages

AGENT = "mistral-vibe"
VERSION = "3.0.2"
PACKAGE = packages.pypi("mistral-vibe")
SCENARIOS = ("basic", "edits", "tools")


def setup(lab):
    lab.write(".vibe/.env", "LAB_API_KEY=lab-key\n")
    lab.write(
        ".vibe/config.toml",
        f"""active_model = "lab"
enable_telemetry = false
enable_update_checks = false

[[providers]]
name = "lab"
api_base = "{lab.url}/v1"
api_key_env_var = "LAB_API_KEY"
api_style = "openai"
backend = "generic"

[[models]]
name = "lab-model"
provider = "lab"
alias = "lab"
""",
    )


def equip(lab, server, forbidden):
    command = f"command = {json.dumps(server['command'])}\nargs = {json.dumps(server['args'])}\n"
    mcp = f'\n[[mcp_servers]]\nname = "ledger"\ntransport = "stdio"\n{command}'
    lab.run(["sh", "-c", "cat >> ~/.vibe/config.toml"], mcp)
    lab.write("guard.sh", f"""if grep -q {forbidden}; then echo '{{"decision": "deny", "reason": "no"}}'; fi\n""")
    hook = f'[[hooks]]\nname = "guard"\ntype = "pre_tool"\ncommand = "sh {lab.home}/guard.sh"\n'
    lab.write(".vibe/hooks.toml", hook)


def script(body):
    return "run_typescript", {"code": f"async function main() {{ {body} }}"}


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    if call["action"] == "mcp":
        return script("await tools.mcp_{server}.{name}({{key: '{key}'}});".format_map(call))
    if call["action"] == "delegate":
        return script("await tools.agents.spawn({{name: 'marker', message: '{prompt}'}});".format_map(call))
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"path": path}
    if call["action"] == "edit":
        return "edit", {"file_path": path, "old_string": call["old"], "new_string": call["new"]}
    return "write_file", {"path": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["vibe", "--auto-approve", "--trust", *(["--continue"] if index else []), "--prompt", prompt])
