"""Zed's agent panel on a virtual screen with software Vulkan. Prompts are pasted in blind: the window stays black."""

import sys
import time

import packages

AGENT = "zed"
VERSION = "0.226.4"
SCREEN = "xvfb xdotool xclip mesa-vulkan-drivers libvulkan1 fonts-dejavu-core"
PACKAGE = packages.conda("zed").then(f"apt-get install -y --no-install-recommends {SCREEN}")
SCENARIOS = ("basic", "edits")
NOT_STORED = ["time"]
BULK = [".cache"]
EDIT = "<edits>\n<old_text>\n{old}\n</old_text>\n<new_text>\n{new}\n</new_text>\n</edits>"
said, changes = [], []


def setup(lab):
    lab.run("mkdir tools")  # its edit_file makes no folder
    lab.env.update(
        DISPLAY=":7",
        ZED_ALLOW_EMULATED_GPU="1",
        LAB_API_KEY="lab-key",
        VK_ICD_FILENAMES="/usr/share/vulkan/icd.d/lvp_icd.x86_64.json",
    )
    lab.write(
        ".config/zed/settings.json",
        {
            "auto_update": False,
            "telemetry": {"diagnostics": False, "metrics": False},
            "cursor_blink": False,
            "session": {"trust_all_worktrees": True},
            "auto_install_extensions": {"html": False},
            "language_models": {
                "openai_compatible": {
                    "lab": {
                        "api_url": lab.url + "/v1",
                        "available_models": [{"name": "lab-model", "max_tokens": 200000}],
                    }
                }
            },
            "agent": {
                "default_model": {"provider": "lab", "model": "lab-model"},
                "tool_permissions": {"default": "allow"},
            },
        },
    )
    lab.screen = lab.start(["Xvfb", ":7", "-screen", "0", "1000x700x24", "-nolisten", "tcp"])
    time.sleep(4)
    lab.editor = lab.start([lab.prefix / "lib/zed/zed-editor", lab.project])
    lab.run(
        "xdotool search --sync --onlyvisible --class zed windowmove 0 0 windowsize 1000 700 windowfocus", timeout=120
    )
    time.sleep(15)
    lab.run("xdotool key ctrl+shift+slash")
    time.sleep(10)


def tool(call, lab):
    root = lab.project.rsplit("/", 1)[1]
    if call["action"] == "shell":
        return "terminal", {"command": call["command"], "cd": root}
    path = f"{root}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"path": path}
    if call["action"] == "edit":
        changes.append(EDIT.format_map(call))
        return "edit_file", {"display_description": f"Put in {call['new']}", "path": path, "mode": "edit"}
    changes.append(f"```\n{call['content']}\n```")
    return "edit_file", {"display_description": f"Put in {call['content']}", "path": path, "mode": "create"}


def wants_change(request):
    """A call only describes the change: Zed asks for the new text in a request of its own."""
    return request.get("tool_choice") == "none"


def is_main(request):
    return bool(request.get("tools")) and not wants_change(request)


def aside(request):
    return changes[-1] if wants_change(request) else "Lab conversation"


def shape(reply, request):
    said.append(reply.say)
    return reply


def turn(lab, prompt, index):
    lab.run(["xclip", "-selection", "clipboard"], prompt)
    lab.run("xdotool key ctrl+v sleep 3 key Return")
    last, deadline = lab.scenario["turns"][index]["steps"][-1]["say"], time.time() + 400
    while last not in said and time.time() < deadline:
        time.sleep(1)
    time.sleep(6)
    if last not in said:
        sys.exit(f"never reached {last!r}")


def finish(lab):
    lab.run("xdotool key ctrl+q")
    lab.editor.wait(60)
    lab.screen.terminate()
