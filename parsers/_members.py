"""Going through the named parts of a settings file, any of which may be absent."""

from typing import Any, Iterable, List, Tuple

from ._content import dig
from ._event import Events
from ._session import Session
from ._settings import model_endpoint

_ADDRESS_KEYS = ("baseUrl", "baseURL", "base_url", "apiBase", "api_base")


def members(settings: Any, *keys: str) -> Iterable[Tuple[Any, Any]]:
    """The items of the mapping at `keys`, or the numbered items of a list there."""
    found = dig(settings, *keys)
    return found.items() if isinstance(found, dict) else enumerate(found) if isinstance(found, list) else ()


def list_of(value: Any) -> List[Any]:
    """An optional list, or nothing if the field holds anything else."""
    return value if isinstance(value, list) else []


def provider_endpoints(session: Session, settings: Any, *keys: str) -> Events:
    """A row for each model provider under `keys` that has an address of its own."""
    for name, provider in members(settings, *keys):
        for key in _ADDRESS_KEYS:
            yield model_endpoint(session, ".".join((*keys, str(name), key)), dig(provider, key))
