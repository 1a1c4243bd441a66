"""mini-swe-agent has one tool, the shell. Every reply must call it, and a fixed command ends the task.

Each run is a task of its own, and overwrites the last one's file unless it is given another.
"""

import shlex

import packages

AGENT = "mini-swe-agent"
VERSION = "2.4.6"
PACKAGE = packages.pypi("mini-swe-agent")
NOT_STORED = ["project", "time"]  # only the prompt lacks a time


def setup(lab):
    lab.env.update(LITELLM_LOCAL_MODEL_COST_MAP="True")
    lab.write(
        ".config/mini-swe-agent/.env",
        "MSWEA_CONFIGURED=true\nMSWEA_MODEL_NAME=openai/lab-model\n"
        f"MSWEA_COST_TRACKING=ignore_errors\nOPENAI_API_KEY=lab-key\nOPENAI_API_BASE={lab.url}/v1\n",
    )


def tool(call, lab):
    return "bash", {
        "command": call.get("command") or f"cat > {shlex.quote(call['path'])} <<'EOF'\n{call['content']}EOF"
    }


def shape(reply, request):
    reply.calls = reply.calls or [
        (f"call_end{reply.say[-3:]}", "bash", {"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"})
    ]
    return reply


def turn(lab, prompt, index):
    last = index == len(lab.scenario["turns"]) - 1
    output = [] if last else ["--output", f"{lab.home}/.config/mini-swe-agent/task{index}.traj.json"]
    lab.run(["mini", "--yolo", "--exit-immediately", "--task", prompt, *output])
