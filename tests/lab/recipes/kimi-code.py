import packages

AGENT = "kimi-code"
VERSION = "2.1.0"
PACKAGE = packages.npm("@moonshot-ai/kimi-code", "--ignore-scripts")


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


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"]}
    return "Write", {"path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kimi", *(["--continue"] if index else []), "--prompt", prompt])
