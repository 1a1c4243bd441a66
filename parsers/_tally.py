"""A count of the texts met so far, kept on disk so that a huge store needs no more memory than a small one."""

from ..core.contract.tally import Tally

__all__ = ["Tally"]
