"""What the self-hosted platforms share: a database of many chats, and tools that the author of a flow chose."""

from typing import Any, Callable, Dict, Iterator, Mapping, Optional

from ._content import text_of
from ._contract import Event, Events, Row, Session, Source, Tool

_PATH = ("file_path", "path", "input")
# LangChain's stock tools, and the names that authors commonly give their own. Any other has the action `other`.
COMMON_TOOLS = {
    name: tool
    for names, tool in (
        ("terminal shell bash run_command execute_command", Tool("shell", ("command", "commands", "cmd", "input"))),
        ("python_repl Python_REPL code_interpreter", Tool("code", ("code", "python_code", "query", "input"))),
        ("read_file", Tool("read", _PATH)),
        ("write_file", Tool("write", _PATH)),
        ("file_delete", Tool("delete", _PATH)),
        ("list_directory file_search", Tool("search", ("pattern", "dir_path"))),
        ("requests_get requests_post requests_put requests_delete", Tool("web", ("url", "input"))),
        ("web_search google_search bing_search tavily_search", Tool("web", ("query", "input"))),
    )
    for name in names.split()
}


class Chats(Dict[Any, Session]):
    """The sessions of one database, each made when its id is first asked for."""

    def __init__(self, make: Callable[[Any], Session]) -> None:
        super().__init__()
        self._make = make

    def __missing__(self, chat_id: Any) -> Session:
        self[chat_id] = session = self._make(chat_id)
        return session


def expect_column(source: Source, table: str, column: str) -> None:
    database = source.database()
    if database.tables() and column not in database.columns(table):
        source.problem(f"unknown schema: it has no {table} table with a {column} column")


def column_of(source: Source, table: str, row_id: Any, column: str) -> Any:
    """One value of the row that another refers to, or None if that row is gone."""
    row = None if row_id is None else source.database().first(table, id=row_id)
    return row.get(column) if row else None


def without_twin(prompt: Optional[Event]) -> Optional[Event]:
    """For a prompt of a lesser rank whose copies are known otherwise, lest an equal one in another chat cancel it."""
    if prompt:
        prompt.twin = None
    return prompt


def read_tables(source: Source, handlers: Mapping[str, Callable[[Session, Row], Events]]) -> Events:
    """Tables whose rows belong to no conversation, such as settings and audit records."""
    for table, handle in handlers.items():
        yield from source.each(source.database().rows(table), handle, Session(source))


def finished_call(
    session: Session,
    name: Any,
    arguments: Any,
    output: Any,
    error: Any,
    time: Any,
    ended: Any = None,
    actor: str = "agent",
) -> Events:
    """A call stored with its result. Tools report many failures as plain output, so no error is no proof of success."""
    yield session.call(name, "", arguments, time, actor=actor)
    if error or output is not None:
        text, outcome = text_of([output, error]), "error" if error else ""
        yield session.result(session.last_call, text, ended or time, actor=actor, outcome=outcome)


def mappings_in(value: Any) -> Iterator[Dict[str, Any]]:
    """Every mapping in a JSON value, at any depth, outermost first."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            yield item
            item = list(item.values())
        if isinstance(item, list):
            waiting.extend(reversed(item))


def optional_json(source: Source, value: Any) -> Any:
    """A column of JSON that may be empty. A damaged one is counted, and costs the rest of its row nothing."""
    try:
        decoded = source.loads(value) if value else None
        return source.loads(decoded) if isinstance(decoded, str) else decoded  # some are encoded twice
    except ValueError as error:
        source.damaged(str(error))
        return None
