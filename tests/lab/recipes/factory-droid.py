import packages

AGENT = "factory-droid"
VERSION = "0.215.0"
PACKAGE = packages.npm("droid")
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
    return "Create", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    """Each turn is a new session: `--session-id` exits 1 when no account is signed in."""
    lab.run(["droid", "exec", "--skip-permissions-unsafe", "-m", "custom:lab-0", prompt])
