import packages

AGENT = "crush"
VERSION = "0.46.1"
PACKAGE = packages.conda("crush")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.env.update(CRUSH_DISABLE_PROVIDER_AUTO_UPDATE="1", CRUSH_DISABLE_METRICS="1")
    model = {"provider": "lab", "model": "lab-model"}
    lab.write(
        ".config/crush/crush.json",
        {
            "models": {"large": model, "small": model},
            "providers": {
                "lab": {
                    "type": "openai-compat",
                    "base_url": lab.url + "/v1",
                    "api_key": "lab-key",
                    "models": [
                        {"id": "lab-model", "name": "lab-model", "context_window": 200000, "default_max_tokens": 4096}
                    ],
                }
            },
        },
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    if call["action"] == "read":
        return "view", {"file_path": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "edit", {
            "file_path": f"{lab.project}/{call['path']}",
            "old_string": call["old"],
            "new_string": call["new"],
        }
    return "write", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):  # this release cannot resume from the command line: one session a turn
    lab.run(["crush", "run", "--quiet", prompt])
