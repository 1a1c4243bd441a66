"""Opening a source's bytes, compressed or not, and reading it whole within the limits."""

from ..core.contract.documents import read_json

__all__ = ["read_json"]
