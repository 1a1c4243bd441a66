"""Sorting any number of short lines in bounded memory."""

import heapq
import itertools
import os
import tempfile
from typing import Iterable, Iterator, List

RUN_LINES = 100_000
FAN_IN = 48  # runs merged at once, well inside the smallest default limit of open files


class Sorter:
    """Takes lines that end in LF, and gives them back once, in byte order."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._lines: List[bytes] = []
        self._runs: List[str] = []

    def add(self, line: bytes) -> None:
        self._lines.append(line)
        if len(self._lines) >= RUN_LINES:
            self._spill()

    def extend(self, lines: Iterable[bytes]) -> None:
        rest = iter(lines)
        while True:
            self._lines.extend(itertools.islice(rest, RUN_LINES - len(self._lines)))
            if len(self._lines) < RUN_LINES:
                return
            self._spill()

    def __iter__(self) -> Iterator[bytes]:
        if self._runs:
            self._spill()
        lines, self._lines = self._lines, []
        runs, self._runs = self._runs, []
        while len(runs) > FAN_IN:
            runs = [*runs[FAN_IN:], self._write(_merge(runs[:FAN_IN]))]
        lines.sort()
        return _merge(runs) if runs else iter(lines)

    def _spill(self) -> None:
        self._lines.sort()
        self._runs.append(self._write(self._lines))
        self._lines = []

    def _write(self, lines: Iterable[bytes]) -> str:
        descriptor, path = tempfile.mkstemp(suffix=".run", dir=self._directory)
        with open(descriptor, "wb", buffering=1 << 18) as file:
            file.writelines(lines)
        return path


def _merge(runs: List[str]) -> Iterator[bytes]:
    return iter(heapq.merge(*map(_consume, runs)))


def _consume(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=1 << 16) as file:
        yield from file
    os.unlink(path)
