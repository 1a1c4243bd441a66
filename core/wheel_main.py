"""The wheel's `__main__.py`, for `python -m doubleagent`. The wheel can map `doubleagent.py` to one name only."""

import sys

if __name__ == "__main__":
    sys.modules[str(__package__)].console()
