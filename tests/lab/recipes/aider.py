"""Aider answers a prompt once, with its actions written into the text, and asks before each command."""

import packages

AGENT = "aider"
VERSION = "0.86.2"
PACKAGE = packages.pypi("aider-chat")
NOT_STORED = ["output", "user"]

# Plays the user at the terminal: agrees to the scripted commands and edits, and to nothing else.
USER = r"""
import pexpect, sys
wanted = sys.stdin.read().splitlines() + ["Create new file", "Add command output", "to .gitignore"]
aider = pexpect.spawn("aider", sys.argv[1:], encoding="utf-8", timeout=200, dimensions=(50, 200))
while aider.expect([pexpect.EOF, r"\[(Yes|No)\]: "]):
    question = "\n".join(aider.before.splitlines()[-2:])
    aider.sendline("y" if any(text in question for text in wanted) else "n")
"""


def setup(lab):
    lab.env.update(OPENAI_API_BASE=lab.url + "/v1", OPENAI_API_KEY="lab-key", LITELLM_LOCAL_MODEL_COST_MAP="True")
    lab.write(
        ".aider.conf.yml",
        "model: openai/lab-model\nedit-format: diff\ncheck-update: false\nshow-model-warnings: false\n",
    )


def is_main(request):
    return "SEARCH/REPLACE" in request["messages"][0]["content"]


def aside(request):
    return "chore: Add a file"


def steps(steps):
    calls = sorted(
        (c for s in steps for c in s.get("calls", [])), key=lambda c: c["action"] == "shell"
    )  # edits go first
    return [{**steps[0], "say": "\n\n".join(s["say"] for s in steps), "calls": calls}]


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    return "edit", {"path": call["path"], "content": call["content"]}


def shape(reply, request):
    forms = {
        "shell": "```bash\n{command}\n```",
        "edit": "{path}\n```\n<<<<<<< SEARCH\n=======\n{content}>>>>>>> REPLACE\n```",
    }
    reply.say = "\n\n".join([reply.say, *(forms[name].format(**arguments) for _, name, arguments in reply.calls)])
    reply.calls = []
    return reply


def turn(lab, prompt, index):
    commands = [c["command"] for c in steps(lab.scenario["turns"][index]["steps"])[0]["calls"] if "command" in c]
    resume = ["--restore-chat-history"] if index else []
    lab.run(
        ["python", "-c", USER, "--no-fancy-input", "--no-pretty", "--message", prompt, *resume], "\n".join(commands)
    )
