"""A database's copy is read under its original's name, but only with its own log."""

import pytest
from doubleagent.core.contract.source import Source
from doubleagent.core.contract.unit import Databases, Scope, SourceFile, Unit
from doubleagent.core.limits import Limits


@pytest.mark.parametrize("name", ["state.db", "state.db.bak"])
def test_each_has_its_own_log(name, monkeypatch):
    logs = {log: SourceFile("/h/" + log, log, log, 1, 0) for log in ("state.db-wal", "state.db.bak-wal")}
    monkeypatch.setattr(Unit, "database", lambda unit, local, sidecars, source: sidecars)
    unit = Unit(Scope("/h", False, lambda: logs, tuple, Databases()), None, 0, Limits(), "", False, bool, bool)
    assert Source(unit, SourceFile("/h/" + name, "state.db", name, 1, 0)).database() == {"-wal": name + "-wal"}
