import packages

AGENT = "openhands"
VERSION = "1.16.0"
PACKAGE = packages.pypi("openhands")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.run("mkdir tools")  # its editor makes no folder
    lab.env.update(
        LLM_BASE_URL=lab.url + "/v1",
        LLM_API_KEY="lab-key",
        LLM_MODEL="openai/lab-model",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "terminal", {"command": call["command"], "security_risk": "LOW", "summary": "Run a check"}
    if call["action"] == "read":
        asked = {"command": "view"}
    elif call["action"] == "edit":
        asked = {"command": "str_replace", "old_str": call["old"], "new_str": call["new"]}
    else:
        asked = {"command": "create", "file_text": call["content"]}
    return "file_editor", {**asked, "path": f"{lab.project}/{call['path']}", "security_risk": "LOW"}


def turn(lab, prompt, index):
    lab.run(
        [
            "openhands",
            "--headless",
            "--override-with-envs",
            "--task",
            prompt,
            *(["--resume", "--last"] if index else []),
        ]
    )
