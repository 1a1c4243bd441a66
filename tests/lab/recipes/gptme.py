import packages

AGENT = "gptme"
VERSION = "0.35.1"
PACKAGE = packages.pypi("gptme")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.env.update(GPTME_BREAK_ON_TOOLUSE="false")  # or it stops reading a reply at its first call
    lab.write(".config/gptme/config.toml", f'[env]\nMODEL = "local/lab-model"\nOPENAI_BASE_URL = "{lab.url}/v1"\n')


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    if call["action"] == "read":
        return "read", {"path": call["path"]}
    if call["action"] == "edit":
        return "patch", {
            "path": call["path"],
            "patch": "<<<<<<< ORIGINAL\n{old}\n=======\n{new}\n>>>>>>> UPDATED".format_map(call),
        }
    return "save", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(
        [
            "gptme",
            "--non-interactive",
            "--tool-format",
            "tool",
            "--tools",
            "shell,save,patch,read",
            *(["--resume"] if index else []),
            prompt,
        ]
    )
