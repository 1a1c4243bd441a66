"""`Source` is one file of the evidence: ways to read it, and the account of every record in it."""

from ..core.contract.source import IGNORE, SIDECARS, Files, Handler, Held, Source

__all__ = ["IGNORE", "SIDECARS", "Files", "Handler", "Held", "Source"]
