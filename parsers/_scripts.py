"""Programs that an agent runs because of where they lie, with no entry in its settings."""

from ._content import describe_bytes
from ._contract import Events, Patterns, Session, Source, Store


def script_store(files: Patterns, trigger: str = "") -> Store:
    """A `hook` row for each file. With no `trigger`, the file is named after its event.

    The row gives the file's size and hash, not its text, which may hold credentials.
    """

    def read(source: Source) -> Events:
        text = f"{source.path} {describe_bytes(source.data(), 'script')}"
        yield Session(source).system("hook", text, target=source.path, name=trigger or source.stem)

    return Store(files, read)
