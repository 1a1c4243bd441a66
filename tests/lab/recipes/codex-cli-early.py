LIKE = "codex-cli"
VERSION = "0.27.0"
MODEL = "gpt-5"
NOT_STORED = ["time"]


def tool(call, lab):
    if call["action"] == "shell":
        return "shell", {"command": ["bash", "-lc", call["command"]], "workdir": lab.project}
    added = "".join(f"+{line}\n" for line in call["content"].splitlines())
    return "shell", {
        "command": ["apply_patch", f"*** Begin Patch\n*** Add File: {call['path']}\n{added}*** End Patch\n"]
    }


def turn(lab, prompt, index):
    lab.run(["codex", "exec", "--dangerously-bypass-approvals-and-sandbox", prompt])
