"""Cursor keeps the editor's conversations in `state.vscdb`, each of the CLI's in a `store.db`, and a transcript of both
that outlives a delete. A transcript has no results or approvals, so in it a skipped command looks like one that ran.

Where a database has the session too, its transcript adds only the prompts, commands and edits that the database lacks.
A transcript's one time is the minute of each prompt, and it does not set reasoning apart from replies. Commands that
ran unasked leave no mark of that. An edit is `denied` also if the person rejected it on review, after it was made.
Messages that outlive a conversation in the editor's database name neither it nor a time. Commands that the person
typed into the CLI have no time either, and follow the rest of their session.
"""

from . import _cursor_cli as cli
from . import _cursor_editor as editor
from . import _cursor_settings as settings
from . import _cursor_survivors as survivors
from . import _cursor_transcripts as transcripts
from ._contract import Group, Parser, Store
from ._cursor_tools import MCP_NAMES, TOOLS

PARSER = Parser(
    agent="cursor",
    validated="sample",
    stores=[
        Group(editor.FILES, editor.read, editor.installation),
        Store("*/store.db", cli.read_store),
        Store(transcripts.JSONL, transcripts.read_jsonl, rank=2, secondary=True),
        Store("agent-transcripts/**/*.json", transcripts.read_json, rank=3, secondary=True),
        Store("agent-transcripts/**/*.txt", transcripts.read_text, rank=4, secondary=True),
        Store("*/prompt_history.json", cli.read_prompt_history, rank=6, secondary=True, fallback=True),
        Store(("chats/*/*/meta.json", "acp-sessions/*/meta.json"), cli.read_meta, secondary=True),
        Store("ai-code-tracking.db", survivors.read_tracking, rank=6, secondary=True, fallback=True),
        Store("conversation-search.db", survivors.read_search_index, secondary=True),
        settings.STORE,
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=("AgentStores/**", "agent-stores/**", "User/History/**"),
)
