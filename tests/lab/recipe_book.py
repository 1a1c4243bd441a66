"""Load a recipe: how one agent is installed, pointed at the scripted model, and given a prompt."""

import runpy
from pathlib import Path
from types import SimpleNamespace

FOLDER = Path(__file__).resolve().parent / "recipes"
DEFAULTS = {
    "SCENARIOS": ("basic",),
    "NOT_STORED": (),
    "BULK": (),
    "is_main": lambda request: bool(request.get("tools")),
    "aside": lambda request: "Lab conversation",
    "steps": list,
    "shape": lambda reply, request: reply,
    "finish": lambda lab: None,
}


def names():
    return sorted(path.stem for path in FOLDER.glob("*.py"))


def load(name):
    """A recipe takes what it leaves out from the one that it is `LIKE`, all but the scenarios."""
    own = runpy.run_path(str(FOLDER / f"{name}.py"))
    inherited = vars(load(own["LIKE"])) if "LIKE" in own else DEFAULTS
    return SimpleNamespace(**{**inherited, "SCENARIOS": DEFAULTS["SCENARIOS"], **own})
