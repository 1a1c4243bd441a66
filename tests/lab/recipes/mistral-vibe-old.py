"""Mistral Vibe 2, which keeps each session as one list of messages."""

LIKE = "mistral-vibe"
VERSION = "2.19.1"
NOT_STORED = ["time"]


def tool(call, lab):
    if call["action"] == "shell":
        return "bash", {"command": call["command"]}
    return "write_file", {"file_path": f"{lab.project}/{call['path']}", "content": call["content"]}
