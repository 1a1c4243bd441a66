"""These tests drive sh, and PowerShell among POSIX owners, modes, links and signals, so Windows imports none."""

import pytest

import support


class _NeedsPosix(pytest.Module):
    def collect(self):
        pytest.skip("needs POSIX: drives sh, and PowerShell on a POSIX file system", allow_module_level=True)


def pytest_pycollect_makemodule(module_path, parent):
    return _NeedsPosix.from_parent(parent, path=module_path) if support.WINDOWS else None
