"""Which parsers are offered an agent's files."""

import sys

import pytest
from doubleagent.core.timeline import plugins

import support


@pytest.mark.parametrize(
    "declaration, offered",
    [
        ("Parser('visitor', reads_agents=['editor'])", ["visitor"]),
        ("Parser('visitor', **{'reads' + '_agents': ['editor']})", ["visitor"]),
        ("Parser('visitor', (), '', {}, '', ['editor'])", ["visitor"]),
        ("Parser('visitor')  # reads_agents", []),
    ],
)
@pytest.mark.parametrize("catalog_agents", [["editor"], ["editor", "visitor"]])
def test_what_a_parser_declares_decides_and_not_its_text(tmp_path, monkeypatch, declaration, offered, catalog_agents):
    support.write(tmp_path / "visitor.py", f"from ._contract import Parser\nPARSER = {declaration}\n")
    monkeypatch.setattr(plugins, "_FOLDER", str(tmp_path))
    monkeypatch.setattr(plugins.package, "__path__", [str(tmp_path), *plugins.package.__path__])
    try:
        found = plugins.Plugins(catalog_agents)
        assert (list(found.offered("editor")), found.problems) == (offered, [])
    finally:
        sys.modules.pop(f"{plugins.package.__name__}.visitor", None)


def test_the_index_spares_loading_until_any_parser_changes(tmp_path, monkeypatch):
    visitor = support.write(tmp_path / "visitor.py", "from ._contract import Parser\nPARSER = Parser('visitor')\n")
    monkeypatch.setattr(plugins, "_FOLDER", str(tmp_path))
    monkeypatch.setattr(plugins, "INDEX", str(tmp_path / "_index.json"))
    monkeypatch.setattr(plugins.package, "__path__", [str(tmp_path), *plugins.package.__path__])
    module, agents = f"{plugins.package.__name__}.visitor", ["editor", "visitor"]
    try:
        support.write(tmp_path / "_index.json", plugins.Plugins(agents).index_text())
        del sys.modules[module]
        assert not plugins.Plugins(agents).offered("editor") and module not in sys.modules
        support.write(visitor, visitor.read_text().replace("'visitor'", "'visitor', reads_agents=['editor']"))
        assert list(plugins.Plugins(agents).offered("editor")) == ["visitor"]
    finally:
        sys.modules.pop(module, None)
