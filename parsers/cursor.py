"""Cursor keeps the editor's conversations in `state.vscdb`, each of the CLI's in a `store.db`, and a transcript of both
that outlives a delete. A transcript has no results or approvals, so in it a skipped command looks like one that ran.

Where a database has the session too, its transcript adds only the prompts, commands and edits that the database lacks.
A transcript's one time is the minute of each prompt, and it does not set reasoning apart from replies. Commands that
ran unasked leave no mark of that. An edit is `denied` also if the person rejected it on review, after it was made.
Messages that outlive a conversation in the editor's database name neither it nor a time. Commands that the person
typed into the CLI have no time either, and follow the rest of their session.

The file of a shell that the agent started gives a call if no conversation has its command, and else a `terminal` row
with the output. So does a terminal tab of the editor, which does not say who typed in it. Cursor removes these files
when it quits. Its copies of edited files are not read.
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
        Group(editor.FILES, editor.read, lambda _path: ""),
        Store(cli.STORE, cli.read_store),
        *(Store(*reader, rank=rank, secondary=True) for rank, reader in enumerate(transcripts.READERS, 2)),
        Store(cli.HISTORY, cli.read_history, rank=6, secondary=True, fallback=True),
        Store(("chats/*/*/meta.json", "acp-sessions/*/meta.json"), cli.read_meta, secondary=True),
        Store("ai-code-tracking.db", survivors.read_tracking, rank=6, secondary=True, fallback=True),
        Store("conversation-search.db", survivors.read_search_index, secondary=True),
        settings.STORE,
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=("AgentStores/**", "agent-stores/**", "User/History/**"),
)
