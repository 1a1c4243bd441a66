import packages

AGENT = "continue"
VERSION = "1.5.47"
PACKAGE = packages.npm("@continuedev/cli", "--ignore-scripts")
SCENARIOS = ("basic", "edits")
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


def steps(script):
    """It edits only what it has read, even a file that it wrote itself."""
    for step in script:
        step["calls"] = step.get("calls", [])
        step["calls"] += [{"action": "read", "path": one["path"]} for one in step["calls"] if one["action"] == "write"]
    return list(script)


def tool(call, lab):
    if call["action"] == "shell":
        return "Bash", {"command": call["command"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "Read", {"filepath": path}
    if call["action"] == "edit":
        return "Edit", {"file_path": path, "old_string": call["old"], "new_string": call["new"]}
    return "Write", {"filepath": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["cn", "--auto", *(["--resume"] if index else []), "-p", prompt])
