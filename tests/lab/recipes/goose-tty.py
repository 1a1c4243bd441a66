"""Goose typed into at a terminal, in the mode that asks before each call."""

import time

import terminal

LIKE = "goose"
SCENARIOS = ("basic", "asking")
finish = terminal.leave
answers = []


def setup(lab):
    lab.env.update(OPENAI_API_KEY="lab-key", GOOSE_DISABLE_KEYRING="1")
    lab.write(
        ".config/goose/config.yaml",
        f"GOOSE_PROVIDER: openai\nGOOSE_MODEL: lab-model\nOPENAI_HOST: {lab.url}\n"
        "GOOSE_MODE: approve\nGOOSE_TELEMETRY_ENABLED: false\n",
    )
    terminal.start(lab, f"{lab.prefix}/node_modules/@aaif/goose-binary-linux-x64/bin/goose session")
    time.sleep(6)


def tool(call, lab):
    answers.append(["Down", "Down", "Enter"] if call.get("refused") else ["Enter"])
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    return "write", {"path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    terminal.converse(lab, prompt, index, lambda screen: answers and "Always Allow" in screen and answers.pop(0))
