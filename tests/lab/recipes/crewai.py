"""CrewAI is a library that keeps only its latest run, so the scenario is one run of a crew with a task per turn."""

import subprocess

import packages

AGENT = "crewai"
VERSION = "1.15.30"
PACKAGE = packages.pypi("crewai")
NOT_STORED = ["think", "project", "outcome", "result time"]  # a task has one time, its end

CREW = '''
import subprocess, sys
from pathlib import Path
from crewai import LLM, Agent, Crew, Task
from crewai.tasks.conditional_task import ConditionalTask
from crewai.tools import tool

@tool
def shell(command: str) -> str:
    """Run a shell command."""
    return subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout

@tool
def write_file(path: str, content: str) -> str:
    """Write a file."""
    return f"Wrote {Path(path).write_text(content)} characters"

def next_turn(_):
    print("turn over", flush=True)
    return sys.stdin.readline()

llm = LLM(model="lab-model", provider="openai")
agent = Agent(role="Operator", goal="Look after the project", backstory="Careful.", llm=llm, tools=[shell, write_file])
first, *rest = [dict(description=prompt, expected_output="A short answer", agent=agent) for prompt in sys.argv[1:]]
Crew(agents=[agent], tasks=[Task(**first), *(ConditionalTask(**task, condition=next_turn) for task in rest)]).kickoff()
'''


def setup(lab):
    lab.env.update(
        OPENAI_BASE_URL=lab.url + "/v1",
        OPENAI_API_KEY="lab-key",
        CREWAI_DISABLE_TELEMETRY="true",
        CREWAI_TRACING_ENABLED="false",
    )


def steps(steps):
    return [
        {**step, "say": ""} if step.get("calls") else step for step in steps
    ]  # CrewAI drops text sent beside a call


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": call["command"]}
    return "write_file", {"path": call["path"], "content": call["content"]}


def turn(lab, prompt, index):
    if index:
        print(file=lab.crew.stdin, flush=True)
    else:
        lab.crew = lab.start(
            ["timeout", "240", "python", "-c", CREW, *(t["prompt"] for t in lab.scenario["turns"])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
    while lab.crew.stdout.readline() not in ("turn over\n", ""):
        pass
