import opencode_settings
import packages

AGENT = "kilo-code"
VERSION = "7.7.7"
PACKAGE = packages.npm("@kilocode/cli", "--ignore-scripts")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.env.update(KILO_DISABLE_MODELS_FETCH="1", KILO_DISABLE_AUTOUPDATE="1", npm_config_offline="true")
    opencode_settings.write(lab, "kilo")


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read", {"filePath": path}
    if call["action"] == "edit":
        return "edit", {"filePath": path, "oldString": call["old"], "newString": call["new"]}
    return "write", {"filePath": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kilo", "run", "--auto", *(["--continue"] if index else [])], prompt)
