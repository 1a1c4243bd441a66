import packages

AGENT = "factory-droid"
VERSION = "0.215.0"
PACKAGE = packages.npm("droid")
SCENARIOS = ("basic", "edits")
BULK = {"certs"}


def setup(lab):
    lab.write(
        ".factory/settings.json",
        {
            "customModels": [
                {
                    "model": "lab-model",
                    "id": "custom:lab-0",
                    "displayName": "lab",
                    "baseUrl": lab.url,
                    "apiKey": "lab-key",
                    "provider": "anthropic",
                }
            ]
        },
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "Execute", {"summary": "Run a check", "command": call["command"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "Read", {"file_path": path}
    if call["action"] == "edit":
        return "Edit", {"file_path": path, "old_str": call["old"], "new_str": call["new"]}
    return "Create", {"file_path": path, "content": call["content"]}


def turn(lab, prompt, index):
    """Each turn is a new session: `--session-id` exits 1 when no account is signed in."""
    lab.run(["droid", "exec", "--skip-permissions-unsafe", "-m", "custom:lab-0", prompt])
