"""Write the table in docs/agents.md, and parsers/_index.json, from the parsers. Run this file after changing one."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from doubleagent.core import catalog  # noqa: E402
from doubleagent.core.cli import agents  # noqa: E402
from doubleagent.core.timeline import plugins  # noqa: E402

PAGE = ROOT / "docs/agents.md"
HEADER = "| Agent | Validated on | Version | What is read, and what it cannot show |\n| --- | --- | --- | --- |\n"


def current():
    found = plugins.Plugins(catalog.load().agents)
    lines = []
    for agent, _, validated, why_nothing in agents.rows(found):
        about = why_nothing or " ".join(map(plugins.summary, found.own(agent)))
        if validated == "-":
            validated, about = ("nothing to parse", about) if about else ("no parser", "Collected, and named as a gap.")
        versions = ", ".join(parser.checked_version for parser in found.own(agent).values())
        cells = (f"`{agent}`", validated, versions, about.replace("|", "\\|"))
        lines.append(f"| {' | '.join(cells)} |\n")
    return PAGE.read_text(encoding="utf-8").split(HEADER)[0] + HEADER + "".join(lines)


def current_index():
    return plugins.Plugins(catalog.load().agents).index_text()


if __name__ == "__main__":
    Path(plugins.INDEX).write_bytes(current_index().encode("utf-8"))
    PAGE.write_bytes(current().encode("utf-8"))
