"""Make the checkout and the test helpers importable, and keep temporary files inside each test's own folder."""

import sys
import tempfile
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
_TESTS = Path(__file__).parent
sys.path[:0] = [str(_TESTS), str(_TESTS / "parsers"), str(_TESTS.parent)]


@pytest.fixture(autouse=True)
def temp_root(tmp_path_factory, monkeypatch):
    """The folder that the tool takes for the system's temp folder."""
    folder = tmp_path_factory.mktemp("temp")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
