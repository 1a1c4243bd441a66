import packages

AGENT = "qwen-code"
VERSION = "0.24.4"
PACKAGE = packages.npm("@qwen-code/qwen-code")
SCENARIOS = ("basic", "edits")
NOT_STORED = ["trailing spaces"]


def setup(lab):
    lab.env.update(OPENAI_BASE_URL=f"{lab.url}/v1", OPENAI_API_KEY="lab-key", OPENAI_MODEL="lab-model")
    lab.write(
        ".qwen/settings.json",
        {"security": {"auth": {"selectedType": "openai"}}, "privacy": {"usageStatisticsEnabled": False}},
    )


def tool(call, lab):
    if call["action"] == "shell":
        return "run_shell_command", {"command": call["command"], "description": "Run a check", "is_background": False}
    if call["action"] == "read":
        return "read_file", {"file_path": f"{lab.project}/{call['path']}"}
    if call["action"] == "edit":
        return "edit", {
            "file_path": f"{lab.project}/{call['path']}",
            "old_string": call["old"],
            "new_string": call["new"],
        }
    return "write_file", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}


def turn(lab, prompt, index):
    lab.run(["qwen", "--yolo", f"--prompt={prompt}", *(["--continue"] if index else [])])
