"""Recovery's check for a record whose overflow pages another row has used since, where both lengths happen to fit.

SQLite sizes a cell so that its last overflow page is full, so most chains of as many pages fit any cell. But a row
that left its pages behind has usually been written again, and there its text follows something else.
"""

from typing import Callable

from .recover_pages import History

_BEFORE, _AFTER = 32, 8  # the bytes around a seam that another copy of the same record would hold joined
_PROBE_START, _PROBE_END = 400, 600  # past the seam by more than a streamed row usually grows at a time
_BUDGET = 1 << 30  # bytes searched in all, so that a large database costs no more than a few seconds


class Seams:
    def __init__(self, history: History, pulse: Callable[[], None]) -> None:
        self._history, self._pulse = history, pulse
        self._budget = _BUDGET

    def is_spliced(self, body: bytes, local: int) -> bool:
        """Looks at where the first and the last overflow page begin. `local` is how much of `body` is in the cell."""
        seams = range(local, len(body) - _PROBE_END, self._history.form.usable - 4)
        return any(self._follows_other_text(body, seam) for seam in {*seams[:1], *seams[-1:]} if seam >= _BEFORE)

    def _follows_other_text(self, body: bytes, seam: int) -> bool:
        """Whether what follows the seam is found elsewhere, but never joined to what stands before it here."""
        joined, probe = body[seam - _BEFORE : seam + _AFTER], body[seam + _PROBE_START : seam + _PROBE_END]
        if self._budget < 0 or body.find(probe) != body.rfind(probe):  # text that repeats itself proves nothing
            return False
        elsewhere = False
        for data in self._history.raw_pages():
            self._pulse()
            self._budget -= len(data)
            if joined in data or self._budget < 0:
                return False
            at = data.find(probe)
            # A copy with its own seam at about the same place cannot show the join.
            elsewhere = elsewhere or (at >= 0 and not -_AFTER < at - 4 - _PROBE_START < _BEFORE)
        return elsewhere
