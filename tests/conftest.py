"""Make the checkout and the test helpers importable, and keep temporary files inside each test's own folder."""

import sys
import tempfile
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
_TESTS = Path(__file__).parent
sys.path[:0] = [str(_TESTS), str(_TESTS / "core"), str(_TESTS / "parsers"), str(_TESTS.parent)]


def pytest_configure(config):
    config.addinivalue_line("markers", "posix(reason): the test cannot run on Windows, for this reason")


def pytest_collection_modifyitems(items):
    for item in items:
        for mark in list(item.iter_markers("posix")):
            if len(mark.args) != 1 or not mark.args[0]:
                raise pytest.UsageError(f'{item.nodeid}: give the reason, as in @pytest.mark.posix("uses fork")')
            item.add_marker(pytest.mark.skipif(sys.platform == "win32", reason=f"needs POSIX: {mark.args[0]}"))


@pytest.fixture(autouse=True)
def temp_root(tmp_path_factory, monkeypatch):
    """The folder that the tool takes for the system's temp folder."""
    folder = tmp_path_factory.mktemp("temp")
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
