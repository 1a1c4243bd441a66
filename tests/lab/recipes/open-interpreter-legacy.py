"""The Python releases of Open Interpreter take one code block per reply; one process is typed into for all turns."""

import subprocess
import time
from pathlib import Path

import packages

AGENT = "open-interpreter"
VERSION = "0.4.3"
PACKAGE = packages.pypi("open-interpreter", '"setuptools<80"')
NOT_STORED = ["think", "time", "project", "outcome"]


def setup(lab):
    lab.env.update(LITELLM_LOCAL_MODEL_COST_MAP="True")
    argv = [
        "interpreter",
        "--auto_run",
        "--offline",
        "--disable_telemetry",
        "--plain",
        "--llm_supports_functions",
        "--context_window",
        "100000",
        "--max_tokens",
        "4000",
        "--model",
        "openai/lab-model",
        "--api_base",
        lab.url + "/v1",
        "--api_key",
        "lab-key",
    ]
    lab.agent = lab.start(argv, stdin=subprocess.PIPE)


def steps(steps):
    return [{**step, "calls": [call]} if call else step for step in steps for call in step.get("calls") or [None]]


def tool(call, lab):
    if call["action"] == "shell":
        return "execute", {"language": "shell", "code": call["command"]}
    return "execute", {"language": "python", "code": f"open({call['path']!r}, 'w').write({call['content']!r})"}


def turn(lab, prompt, index):
    print(prompt, file=lab.agent.stdin, flush=True)
    last, deadline = lab.scenario["turns"][index]["steps"][-1]["say"], time.time() + 200
    while time.time() < deadline and lab.agent.poll() is None:
        time.sleep(0.5)
        if any(last in saved.read_text() for saved in Path(lab.home).glob(".config/open-interpreter/conversations/*")):
            break


def finish(lab):
    lab.agent.communicate(timeout=60)
