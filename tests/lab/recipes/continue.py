import packages

AGENT = "continue"
VERSION = "1.5.47"
PACKAGE = packages.npm("@continuedev/cli", "--ignore-scripts")
NOT_STORED = ["think", "time"]


def setup(lab):
    lab.write(
        ".continue/config.yaml",
        f"""name: lab
version: 1.0.0
schema: v1
models:
  - name: lab-model
    provider: openai
    model: lab-model
    apiBase: {lab.url}/v1
    apiKey: lab-key
    capabilities: [tool_use]
""",
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"]}
    return "Write", {"filepath": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["cn", "--auto", *(["--resume"] if index else []), "-p", prompt])
