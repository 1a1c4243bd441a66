import packages

AGENT = "openclaw"
VERSION = "2026.9.6"
PACKAGE = packages.npm("openclaw", "--ignore-scripts").then('npm rebuild --prefix "$PREFIX" openclaw')
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.write(
        ".openclaw/openclaw.json",
        {
            "agents": {"defaults": {"workspace": lab.project, "model": {"primary": "lab/lab-model"}}},
            "models": {
                "providers": {
                    "lab": {
                        "baseUrl": lab.url + "/v1",
                        "api": "openai-completions",
                        "apiKey": "lab-key",
                        "models": [
                            {"id": "lab-model", "name": "lab-model", "reasoning": True, "contextWindow": 200000}
                        ],
                    }
                }
            },
        },
    )


def steps(steps):  # a long output makes the store compress that row
    return [
        {
            **step,
            "calls": [
                {**call, "command": call["command"] + " && yes filler | head -300"}
                if call.get("command", "").startswith("git remote")
                else call
                for call in step.get("calls", [])
            ],
        }
        for step in steps
    ]


def tool(call, lab):
    if call["action"] == "shell":
        return "exec", {"command": call["command"]}
    if call["action"] == "read":
        return "read", {"path": call["path"]}
    if call["action"] == "edit":
        return "edit", {"path": call["path"], "edits": [{"oldText": call["old"], "newText": call["new"]}]}
    return "write", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["openclaw", "agent", "--local", "--agent", "main", "--message", prompt])
