"""OpenClaude is a fork of Claude Code for other models, and keeps the same transcripts, prompt history, hooks, MCP
servers and scheduled tasks. An exit code is stored only for a failed command. Failing tests and linters are not marked
as errors, and in a subagent's transcript nothing tells them from success, so there a command's outcome may be unknown.
"""

from typing import Any, Dict

from ._claude import TOOLS, Record, Transcript, Verdict
from ._claude_stores import SKIPS, stores
from ._content import dig, to_json
from ._contract import IGNORE, Events, Parser
from ._settings import endpoint_setting, providers_setting, settings_store

_SHELLS = ("Bash", "PowerShell")
# What a command's non-zero exit is taken to mean, and the exit code if only one has that meaning.
_FAILED_CHECKS = {
    "violations or test failures reported": 1,
    "type errors reported": None,
    "lint diagnostics reported": None,
}
_ENDPOINT_VARIABLES = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "GEMINI_BASE_URL", "MISTRAL_BASE_URL")


class OpenClaudeTranscript(Transcript):
    def judge(self, tool: str, record: Record, block: Record, text: str) -> Verdict:
        outcome, exit_code, approval = super().judge(tool, record, block, text)
        detail = record.get("toolUseResult")
        meaning = str(dig(detail, "returnCodeInterpretation"))
        if not outcome and meaning in _FAILED_CHECKS:
            return "error", _FAILED_CHECKS[meaning], approval
        if outcome == "ok" and tool in _SHELLS and not detail:
            return "", None, approval
        return outcome, exit_code, approval


def on_note(transcript: Transcript, record: Dict[str, Any]) -> Events:
    yield transcript.session_of(record).system("other", to_json(record), record.get("timestamp"), name=record["type"])


_ADDED = {
    **dict.fromkeys(("goal-state", "session-branch", "task-summary", "marble-origami-commit"), on_note),
    **dict.fromkeys(("speculation-accept", "marble-origami-snapshot"), IGNORE),
}

_SETTINGS = {
    **dict.fromkeys(("providerProfiles", "agentModels"), providers_setting),
    **{f"env.{name}": endpoint_setting for name in _ENDPOINT_VARIABLES},
}

PARSER = Parser(
    agent="openclaude",
    validated="source",
    checked_version="0.29.1",
    stores=[
        *stores("openclaude", lambda source: OpenClaudeTranscript(source).read(added=_ADDED), settings=_SETTINGS),
        settings_store(".openclaude-profile.json", {**_SETTINGS, "env.ANTHROPIC_BASE_URL": endpoint_setting}),
    ],
    tools=TOOLS,
    skips=SKIPS,
)
