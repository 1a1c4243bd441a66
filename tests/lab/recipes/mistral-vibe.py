import packages

AGENT = "mistral-vibe"
VERSION = "3.0.2"
PACKAGE = packages.pypi("mistral-vibe")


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


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    return "write_file", {"path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["vibe", "--auto-approve", "--trust", *(["--continue"] if index else []), "--prompt", prompt])
