import packages

AGENT = "kilo-code"
VERSION = "7.7.7"
PACKAGE = packages.npm("@kilocode/cli", "--ignore-scripts")


def setup(lab):
    lab.env.update(KILO_DISABLE_MODELS_FETCH="1", KILO_DISABLE_AUTOUPDATE="1", npm_config_offline="true")
    lab.write(
        ".config/kilo/kilo.json",
        {
            "model": "lab/lab-model",
            "provider": {
                "lab": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": lab.url + "/v1"},
                    "models": {"lab-model": {}},
                }
            },
        },
    )
    lab.write(".local/share/kilo/auth.json", {"lab": {"type": "api", "key": "lab-key"}})


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    return "write", {"filePath": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kilo", "run", "--auto", *(["--continue"] if index else [])], prompt)
