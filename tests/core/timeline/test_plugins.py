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
