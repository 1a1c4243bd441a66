import packages

AGENT = "openhands"
VERSION = "1.16.0"
PACKAGE = packages.pypi("openhands")


def setup(lab):
    lab.env.update(
        LLM_BASE_URL=lab.url + "/v1",
        LLM_API_KEY="lab-key",
        LLM_MODEL="openai/lab-model",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "terminal", {"command": call["command"], "security_risk": "LOW", "summary": "Run a check"}
    return "file_editor", {
        "command": "create",
        "path": f"{lab.project}/{call['path']}",
        "file_text": call["content"],
        "security_risk": "LOW",
    }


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
