"""The layout shows the design: imports follow the flow of the evidence, and no folder grows into a heap."""

import ast
import functools

import pytest

import support

BASE = "base"  # the files at the top of core/, which every part may use
ANSWERS = ("findings", "files", "components")
MAY_IMPORT = {
    BASE: (),
    **dict.fromkeys(("formats", "fs", "shell"), ()),
    **dict.fromkeys(("sqlite", "archive", "results"), ("formats",)),
    "disk": ("fs", "formats"),
    "contract": ("formats", "sqlite"),
    "parsers": ("contract", "formats", "sqlite"),
    "discovery": ("fs", "formats", "sqlite"),
    "survey": ("discovery", "fs", "formats"),
    **dict.fromkeys(("inputs", "collect"), ("survey", "discovery", "disk", "archive", "fs", "formats")),
    "timeline": ("inputs", "contract", "results", "formats"),
    **dict.fromkeys(("secrets", "exports"), ("results", "formats")),
    **dict.fromkeys(ANSWERS, ("secrets", "shell", "results")),
    "indicators": ("results", "formats"),
    "sweep": ("inputs", "formats"),
    "report": (*ANSWERS, "indicators", "secrets", "results"),
}
MAY_IMPORT["cli"] = tuple(MAY_IMPORT)
MOST_FILES = 25
SOURCES = {
    ".".join(path.relative_to(support.ROOT).with_suffix("").parts): path
    for folder in ("core", "parsers")
    for path in sorted((support.ROOT / folder).rglob("*.py"))
}


def part_of(module):
    names = module.split(".")
    return "parsers" if names[0] == "parsers" else names[1] if len(names) > 2 else BASE


def is_agents(module):
    return module.startswith("parsers.") and not module.startswith("parsers._")


@functools.lru_cache(maxsize=None)
def tree_of(module):
    return ast.parse(SOURCES[module].read_bytes())


@functools.lru_cache(maxsize=None)
def imports_of(module):
    """The project's modules that one imports, be it at the top, inside a function or only for its types."""
    found = set()
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.ImportFrom) and node.level:
            start = [*module.split(".")[: -node.level], *filter(None, [node.module])]
            for alias in node.names:
                candidates = (start + [alias.name], start, start + [alias.name, "__init__"], start + ["__init__"])
                found.add(next(name for name in map(".".join, candidates) if name in SOURCES))
    return found


def test_imports_follow_the_flow():
    wrong = [
        f"{module} imports {other}"
        for module in SOURCES
        for other in sorted(imports_of(module))
        if part_of(other) not in (BASE, part_of(module), *MAY_IMPORT[part_of(module)])
    ]
    assert wrong == []


def test_no_import_leads_back():
    left = set(SOURCES)
    while True:
        imported = set().union(*map(imports_of, left))
        ends = {module for module in left if module not in imported or not imports_of(module) & left}
        if not ends:
            break
        left -= ends
    assert {module: sorted(imports_of(module) & left) for module in sorted(left)} == {}


def test_an_agents_file_imports_only_the_helpers_beside_it():
    wrong = [
        f"{module} imports {other}"
        for module in SOURCES
        for other in imports_of(module)
        if is_agents(other) or (is_agents(module) and not other.startswith("parsers._"))
    ]
    assert wrong == []


def test_no_parser_reaches_into_the_framework():
    parsers = (module for module in SOURCES if part_of(module) == "parsers")
    nodes = ((module, node) for module in parsers for node in ast.walk(tree_of(module)))
    private = ("unit", "entry", "ledger", "account")
    assert [f"{module}:{node.lineno}" for module, node in nodes if getattr(node, "attr", "") in private] == []


@pytest.mark.parametrize(
    "name, users",
    [
        ("argparse", ("core.cli.",)),
        # An import by name could hide from these tests. One loads the parsers, the other Python's regex parser.
        ("importlib", ("core.timeline.plugins", "core.findings.safe_regex")),
    ],
)
def test_a_module_stays_where_it_belongs(name, users):
    def uses(node):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", "")]
        return name in names

    found = [module for module in SOURCES if any(map(uses, ast.walk(tree_of(module))))]
    assert found and [module for module in found if not module.startswith(users)] == []


def test_a_newcomer_can_see_a_step_and_find_an_agent():
    folders = {path.parent for path in (support.ROOT / "core").rglob("*") if path.suffix not in ("", ".pyc")}
    sizes = {folder.name: sum(path.is_file() for path in folder.iterdir()) for folder in folders}
    assert {name: size for name, size in sizes.items() if size > MOST_FILES} == {}
    assert {folder.name for folder in folders if folder.parent.name != "core"} == {"core", "assets"}
    agents = [module for module in SOURCES if is_agents(module)]
    helpers = [module for module in SOURCES if module.startswith("parsers._")]
    assert len(helpers) < len(agents)
