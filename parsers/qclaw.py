"""QClaw keeps OpenClaw's state folder under its own name, and is read in the same way: transcripts, the channel and
sender of each prompt, approvals and schedules.
"""

from ._contract import Parser
from ._openclaw import MCP_NAMES, SKIPS, STORES, TOOLS

PARSER = Parser(agent="qclaw", validated="notes", stores=STORES, tools=TOOLS, mcp_names=MCP_NAMES, skips=SKIPS)
