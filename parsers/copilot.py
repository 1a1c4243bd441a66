"""The folder that GitHub Copilot's editor plugins share. VS Code, the CLI and the app have their own parsers."""

from ._contract import Parser

PARSER = Parser("copilot", nothing_to_parse="sign-in and plugin state; for chats see vscode and copilot-cli")
