"""Play the person at a terminal, through tmux."""

import shutil
import subprocess
import sys
import time

TMUX = ["tmux", "-u", "-S", "/run/tmux/lab"]


def start(lab, command):
    if not shutil.which("tmux"):
        sys.exit("this recipe needs tmux")
    lab.scratch("tmux")
    lab.run([*TMUX, "new-session", "-d", "-x", "160", "-y", "60", command])


def press(lab, *keys):
    for key in keys:
        time.sleep(1)
        lab.run([*TMUX, "send-keys", key])
    time.sleep(1.5)


def wait(lab, text, keys_for):
    """Until `text` is on the screen, answer each dialog with the keys that `keys_for(screen)` gives."""
    for _ in range(120):
        screen = lab.run([*TMUX, "capture-pane", "-p"], stdout=subprocess.PIPE)
        keys = keys_for(screen)
        if keys:
            press(lab, *keys)
        elif text in screen:
            time.sleep(2)
            return
        time.sleep(0.5)
    sys.exit(f"{screen}\nnever saw {text!r}")


def converse(lab, prompt, index, keys_for):
    press(lab, prompt, "Enter")
    wait(lab, lab.scenario["turns"][index]["steps"][-1]["say"].split()[-1], keys_for)


def leave(lab):
    press(lab, "/exit", "Enter")
    time.sleep(4)
