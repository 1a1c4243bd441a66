import packages

AGENT = "hermes"
VERSION = "0.19.0"
PACKAGE = packages.pypi("hermes-agent")
SCENARIOS = ("basic", "edits")
BULK = [".cache"]


def setup(lab):
    model = f"model:\n  provider: custom\n  default: lab-model\n  base_url: {lab.url}/v1\n  context_length: 200000\n"
    lab.write(
        ".hermes/config.yaml", model + "agent:\n  verify_on_stop: false\n"
    )  # or it asks for replies beyond the script
    lab.write(".hermes/.env", "OPENAI_API_KEY=lab-key\n")


def tool(call, lab):
    if call["action"] == "shell":
        return "terminal", {"command": call["command"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"path": path}
    if call["action"] == "edit":
        return "patch", {"mode": "replace", "path": path, "old_string": call["old"], "new_string": call["new"]}
    return "write_file", {"path": path, "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["hermes", "chat", "--yolo", "-q", prompt, *(["--continue"] if index else [])])
