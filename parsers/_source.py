"""One file of the evidence, as a parser sees it: ways to read it, and the account of every record in it."""

from ..core.contract.source import IGNORE, SIDECARS, Files, Handler, Held, Source

__all__ = ["IGNORE", "SIDECARS", "Files", "Handler", "Held", "Source"]
