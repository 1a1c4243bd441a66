"""PearAI bundles a fork of Continue for chat and a fork of Roo Code as its agent, and keeps the files of both.

A chat has no times and no tool calls. Deleting one also removes it from the index, so nothing names it afterwards.
"""

from . import _cline, _cline_tasks, _continue
from ._contract import Parser

PARSER = Parser(
    agent="pearai",
    validated="source",
    checked_version="2.0.0",
    stores=[
        *_continue.stores(".pearai"),
        *_cline_tasks.stores(("pearai.pearai-roo-cline",)),
    ],
    tools={**_continue.TOOLS, **_cline.TOOLS},
    skips=(*_continue.SKIPS, "checkpoints/**", "state.vscdb"),
)
