import packages

AGENT = "pi"
VERSION = "1.11.0"
PACKAGE = packages.npm("@earendil-works/pi-coding-agent", "--ignore-scripts")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.env.update(PI_OFFLINE="1")
    lab.write(
        ".pi/agent/models.json",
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


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    if call["action"] == "read":
        return "read", {"path": call["path"]}
    if call["action"] == "edit":
        return "edit", {"path": call["path"], "edits": [{"oldText": call["old"], "newText": call["new"]}]}
    return "write", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["pi", "--model", "lab/lab-model", *(["--continue"] if index else []), "-p", prompt])
