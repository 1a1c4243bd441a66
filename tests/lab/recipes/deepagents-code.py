import packages

AGENT = "deepagents-code"
VERSION = "0.2.2"
PACKAGE = packages.pypi("deepagents-code", python="3.14")
SCENARIOS = ("basic", "edits")


def setup(lab):
    lab.write(".deepagents/.env", "OPENAI_API_KEY=lab-key\n")
    lab.write(".deepagents/config.toml", f'[models.providers.openai]\nbase_url = "{lab.url}/v1"\n')


def tool(call, lab):
    if call["action"] == "shell":
        return "execute", {"command": call["command"]}
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"file_path": path}
    if call["action"] == "edit":
        return "edit_file", {"file_path": path, "old_string": call["old"], "new_string": call["new"]}
    return "write_file", {"file_path": path, "content": call["content"]}


def turn(lab, prompt, index):  # one thread a turn; the interpreter would add 1.3 MB to each
    lab.run(["dcode", "--model", "openai:lab-model", "--shell-allow-list", "all", "--no-interpreter", "-n", prompt])
