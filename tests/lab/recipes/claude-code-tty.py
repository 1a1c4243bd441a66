"""Claude Code driven by keystrokes, in its default permission mode."""

import terminal

LIKE = "claude-code"
SCENARIOS = ("basic", "edits")
WELCOME = {
    "Choose the text style": ["Enter"],
    "Press Enter to continue": ["Enter"],
    "I trust this folder": ["Down", "Enter"],
}
QUESTIONS = {"allow reading from": ["2"], "ask again for": ["2"], "Do you want to": ["Enter"]}
finish = terminal.leave


def answering(dialogs):
    return lambda screen: next((keys for words, keys in dialogs.items() if words in screen), None)


def setup(lab):
    lab.env.update(
        ANTHROPIC_BASE_URL=lab.url, ANTHROPIC_AUTH_TOKEN="lab-key", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1"
    )
    terminal.start(lab, "claude --permission-mode default")
    terminal.wait(lab, "for shortcuts", answering(WELCOME))


def turn(lab, prompt, index):
    terminal.converse(lab, prompt, index, answering(QUESTIONS))
