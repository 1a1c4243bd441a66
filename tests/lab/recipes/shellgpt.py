"""ShellGPT has one tool, the shell, and takes one call per reply."""

import shlex

import packages

AGENT = "shellgpt"
VERSION = "1.5.1"
PACKAGE = packages.pypi("shell-gpt", "typer==0.16.0")
NOT_STORED = ["think", "time", "project", "user"]


def setup(lab):
    lab.write(
        ".config/shell_gpt/.sgptrc", f"OPENAI_API_KEY=lab-key\nAPI_BASE_URL={lab.url}/v1\nDEFAULT_MODEL=lab-model\n"
    )
    lab.run("sgpt --install-functions")


def steps(steps):
    return [{**step, "calls": [call]} if call else step for step in steps for call in step.get("calls") or [None]]


def tool(call, lab):
    command = call.get("command") or f"cat > {shlex.quote(call['path'])} <<'EOF'\n{call['content']}EOF"
    return "execute_shell_command", {"shell_command": command}


def turn(lab, prompt, index):
    lab.run(["sgpt", "--chat", "work", prompt])
