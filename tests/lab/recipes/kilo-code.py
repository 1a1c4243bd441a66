import opencode_settings
import packages

AGENT = "kilo-code"
VERSION = "7.7.7"
PACKAGE = packages.npm("@kilocode/cli", "--ignore-scripts")


def setup(lab):
    lab.env.update(KILO_DISABLE_MODELS_FETCH="1", KILO_DISABLE_AUTOUPDATE="1", npm_config_offline="true")
    opencode_settings.write(lab, "kilo")


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"], "description": "Run a check"}
    return "write", {"filePath": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["kilo", "run", "--auto", *(["--continue"] if index else [])], prompt)
