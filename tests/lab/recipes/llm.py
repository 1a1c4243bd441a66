"""Simon Willison's llm has no shell tool of its own: the user hands it Python functions."""

import packages

AGENT = "llm"
VERSION = "0.36"
PACKAGE = packages.pypi("llm")
NOT_STORED = ["think", "project"]  # reasoning is dropped on the chat-completions protocol
TOOLS = """import pathlib, subprocess


def shell(command: str) -> str:
    "Run a shell command."
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise RuntimeError(done.stdout)
    return done.stdout


def write_file(path: str, content: str) -> str:
    "Write a file."
    return f"wrote {pathlib.Path(path).write_text(content)} characters"
"""


def setup(lab):
    lab.write("tools.py", TOOLS)
    lab.write(
        ".config/io.datasette.llm/extra-openai-models.yaml",
        f"- model_id: lab\n  model_name: lab-model\n  api_base: {lab.url}/v1\n"
        "  api_key_name: lab\n  supports_tools: true\n",
    )
    lab.run("llm keys set lab --value lab-key")


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    return "write_file", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["llm", "-m", "lab", "--functions", f"{lab.home}/tools.py", *(["--continue"] if index else []), prompt])
