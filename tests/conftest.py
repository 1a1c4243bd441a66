"""Make the checkout and the test helpers importable, and keep temporary files inside each test's own folder."""

import itertools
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


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    """To number a new folder, pytest lists all the earlier ones. With thousands of tests, that takes minutes."""
    parent, numbers = tmp_path_factory.mktemp("tests"), itertools.count()

    def make():
        folder = parent / str(next(numbers))
        folder.mkdir(mode=0o700)
        return folder

    return make


@pytest.fixture
def tmp_path(new_folder):
    return new_folder()


@pytest.fixture(autouse=True)
def temp_root(new_folder, monkeypatch):
    """The folder that the tool takes for the system's temp folder."""
    folder = new_folder()
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
