import packages

AGENT = "pydantic-clai"
VERSION = "0.62.0"
PACKAGE = packages.pypi("pydantic-clai2")
SESSION = "5d0c7a52-8f1e-4b63-9a47-c2e1f08b6d35"


def setup(lab):
    lab.env.update(OPENAI_BASE_URL=lab.url + "/v1", OPENAI_API_KEY="lab-key")


def tool(call, lab):
    if call["action"] == "shell":
        return "run_code", {
            "code": f"await shell(command={call['command']!r})"
        }  # the shell is reached only through code
    return "write_file", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(
        [
            "clai2",
            "--model",
            "openai-chat:lab-model",
            "--prompt",
            prompt,
            "--resume" if index else "--session-id",
            SESSION,
        ]
    )
