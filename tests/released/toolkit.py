"""What the documented helpers beside the parsers offer, in a form that a later release can be compared with."""

import ast
import importlib
import inspect
import re

import support

_MADE_BY_THE_FRAMEWORK = ("Source", "Event", "Database")
_THE_FRAMEWORKS_OWN = ("unit", "entry", "ledger", "events", "context", "last_stamp")


def documented_names():
    """`module.name` for all that the files in the table of docs/writing-a-parser.md define or pass on."""
    page = (support.ROOT / "docs/writing-a-parser.md").read_text(encoding="utf-8")
    for module in sorted({"_event", *re.findall(r"`(_[a-z]+)\.py`", page)} - {"_name"}):
        body = ast.parse((support.ROOT / "parsers" / f"{module}.py").read_bytes()).body
        names = {node.name for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
        targets = (target for node in body if isinstance(node, ast.Assign) for target in node.targets)
        names.update(node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
        names.update(getattr(_load(module), "__all__", ()))
        yield from (f"{module}.{name}" for name in sorted(names) if name[0] != "_")


def describe(dotted):
    """The parameters of a function, or of a class and its methods; a class's attributes; nothing for a value."""
    module, name = dotted.split(".")
    value = getattr(_load(module), name)
    if not inspect.isclass(value):
        return {"()": _parameters(value)} if inspect.isfunction(value) and value.__name__ == name else {}
    ours = [vars(base) for base in reversed(value.__mro__) if base.__module__.startswith("doubleagent")]
    members = {name: member for base in ours for name, member in base.items() if name[0] != "_"}
    found = {name: _parameters(member) if inspect.isfunction(member) else [] for name, member in members.items()}
    constructors = [base["__init__"] for base in ours if "__init__" in base]
    for constructor in constructors:
        attributes = re.findall(r"self\.([a-z]\w*)\b[^=\n(]* = ", inspect.getsource(constructor))
        found.update((name, []) for name in attributes)
    if (constructors or hasattr(value, "_fields")) and name not in _MADE_BY_THE_FRAMEWORK:
        found["()"] = _parameters(value)
    return {name: found[name] for name in sorted(found) if name not in _THE_FRAMEWORKS_OWN}


def _load(module):
    return importlib.import_module(f"doubleagent.parsers.{module}")


def _parameters(function):
    """Each as Python writes it, less its type. A `*` stands before one that must be named."""
    marks = {"VAR_POSITIONAL": "*...", "VAR_KEYWORD": "**...", "KEYWORD_ONLY": "*"}
    return [
        marks.get(one.kind.name, "") + one.name + ("" if one.default is one.empty else "=" + _written(one.default))
        for one in inspect.signature(function).parameters.values()
    ]


def _written(default):
    """A function's `repr` holds its address, which differs from run to run."""
    return default.__name__ if inspect.isfunction(default) else repr(default)
