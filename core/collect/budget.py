"""The time that `--max-seconds` allows, and what each part of a run may use of it."""

import time

_DISCOVERY_SHARE = 0.25
_LISTING_SHARE = 0.1
_LEAST_LISTING_SECONDS = 1.0


class Budget:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._start = time.monotonic()

    def used(self) -> float:
        return time.monotonic() - self._start

    def is_late(self) -> bool:
        """Whether copying must stop."""
        return bool(self.seconds) and self.used() >= self.seconds

    def is_over(self) -> bool:
        """Whether listing must stop too. It goes on a little longer, so that the manifest names what was missed."""
        grace = max(_LEAST_LISTING_SECONDS, self.seconds * _LISTING_SHARE)
        return bool(self.seconds) and self.used() >= self.seconds + grace

    def for_discovery(self) -> "Budget":
        """A budget for finding projects or deep places, which must leave time to copy them."""
        left = max(self.seconds - self.used(), _LEAST_LISTING_SECONDS / 2)
        return Budget(min(self.seconds * _DISCOVERY_SHARE, left))
