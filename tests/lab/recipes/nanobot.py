import packages

AGENT = "nanobot"
VERSION = "0.3.5"
PACKAGE = packages.pypi("nanobot-ai")
NOT_STORED = ["result time"]  # all but the prompt is stamped when the turn ends


def setup(lab):
    lab.write(
        ".nanobot/config.json",
        {
            "agents": {"defaults": {"provider": "custom", "model": "lab-model"}},
            "providers": {"custom": {"apiKey": "lab-key", "apiBase": lab.url + "/v1"}},
        },
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "exec", {"command": call["command"]}
    return "write_file", {"path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["nanobot", "agent", "--workspace", lab.project, "--message", prompt])
