"""Roo Code keeps tasks as Cline's extension does, in whichever editor hosts it and for its CLI. A subtask is a task
that names its parent.

Roo Code shows every call as a question, even one that it approves or refuses itself, so who decided is not known.
Tasks that the setting `customStoragePath` moved are read only where they lie under a path of the catalog.
"""

from . import _cline_tasks
from ._cline import MCP_NAMES, TOOLS, read_mcp_settings, read_state
from ._contract import Parser, Store
from ._settings import script_store

PARSER = Parser(
    agent="roo-code",
    validated="sample",
    checked_version="3.52.1",
    stores=[
        *_cline_tasks.stores(("rooveterinaryinc.roo-cline", "rooveterinaryinc.roo-code-nightly")),
        Store(".roo/mcp.json", read_mcp_settings),
        Store("global-storage/global-state.json", read_state),
        script_store(".roo/tools/*.[jt]s", "custom_tool"),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips="checkpoints/**",
)
