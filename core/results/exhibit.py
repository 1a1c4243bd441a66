"""`--session`: cutting a folder of outputs down to some sessions and their subagents.

Every later output is made from that folder, so none can hold another session. What is not known to belong is dropped.
"""

import os
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Set, Tuple

from ..errors import Fatal
from ..outputs import whole_file
from ..terminal import plural
from . import inventory_json, rowformat, saved_rows
from .saved_rows import Row, SessionKey, session_of
from .session_tree import SessionTree

_SHORTEST_TELLING_ID = 6  # a shorter one, such as 1, is in any text by chance
_OF_THE_INPUT = ("input", "kind", "host")
_REDACTIONS = "redactions"  # in a redacted output, the markers that are real


class Choice(NamedTuple):
    ids: List[str]
    keys: Set[SessionKey]
    forks: List[str]
    other_ids: List[str]

    def names_another(self, text: object) -> bool:
        return any(other in str(text) for other in self.other_ids)


def choose(directory: str, wanted: Sequence[str]) -> Choice:
    tree = SessionTree(saved_rows.read(directory, "sessions.jsonl"))
    ids = [tree.whole_id(one) for one in wanted]
    if "" in ids:
        raise Fatal(f"--session: no session has an id that starts {wanted[ids.index('')]!r}; `show` lists them")
    keys = tree.with_subagents(ids)
    own = "\n".join(name for key in keys for name in key)
    others = [other for other in tree.ids() if len(other) >= _SHORTEST_TELLING_ID and other not in own]
    return Choice(sorted(set(ids)), keys, tree.forks_of(keys), others)


def cut(directory: str, choice: Choice, but: str) -> None:
    """`but` names a file that the caller cuts."""
    files: Set[Tuple[str, str]] = set()

    def belongs(record: Row) -> bool:
        if "session_id" not in record or session_of(record) not in choice.keys:
            return False
        files.update((record["host"], path) for path in record.get("source_files", [record.get("source_file")]))
        return True

    for name in os.listdir(directory):
        if name not in (inventory_json.NAME, but):
            keep_lines(os.path.join(directory, name), belongs)
    _cut_inventory(directory, files, choice)


def _cut_inventory(directory: str, files: Set[Tuple[str, str]], choice: Choice) -> None:
    path = os.path.join(directory, inventory_json.NAME)
    head, inputs = inventory_json.read(path)
    whole = list(inputs)
    kept = list(_inputs(whole, files, choice))
    unopened = sum(found.get("kind") == "unreadable" for found in whole)
    if unopened and kept:
        kept[0]["notes"].append(f"WARNING {plural(unopened, 'other input')} could not be opened, and may hold more")
    marked = {name: kind for found in whole for name, kind in found.get(_REDACTIONS, {}).items()}
    if marked and kept:
        with open(os.path.join(directory, "timeline.jsonl"), "rb") as file:
            rows = file.read()
        kept[0][_REDACTIONS] = {name: kind for name, kind in marked.items() if name.encode() in rows}
    arguments = ["(another session's)" if choice.names_another(word) else word for word in head["arguments"]]
    os.unlink(path)
    inventory_json.write(path, {**head, "arguments": arguments, "exhibit": choice.ids}, kept)


def keep_lines(path: str, belongs: Callable[[Row], bool]) -> None:
    with whole_file(path) as target, open(path, "rb", 1 << 20) as source:
        target.writelines(line for line in source if belongs(rowformat.load(line)))


def _inputs(inputs: Iterable[Row], files: Set[Tuple[str, str]], choice: Choice) -> Iterator[Row]:
    paths = {path for _, path in files}
    hosts = {host for host, _ in files}
    for found in inputs:
        # An input that names no host may have been given one by --host in a later run.
        sources = [
            one for one in found["sources"] if one.get("path") in paths and found.get("host", "") in {*hosts, ""}
        ]
        is_on_the_way = found.get("kind") == "timeline"  # its problems may have cost the exhibit rows
        if sources or (is_on_the_way and not choice.names_another(found.get("input"))):
            yield _input(found, sources, choice)


def _input(found: Row, sources: List[Row], choice: Choice) -> Row:
    own = [source["path"] for source in sources]
    others = {one.get("path") for name in ("sources", "unparsed") for one in found[name]}.difference(own)

    def bears_on_it(text: str) -> bool:
        """It is about one of the exhibit's files, or about the input as a whole, as a failed hash is."""
        is_about_a_file = "/" in text.replace(found.get("input", ""), "").replace("\\", "/")
        is_of_the_input = text.startswith(("time zone", "WARNING")) and not any(
            path in text for path in filter(None, others)
        )
        return (
            any(path in text for path in own) or is_of_the_input or not is_about_a_file
        ) and not choice.names_another(text)

    kept: Dict[str, List[object]] = {
        **inventory_json.empty_lists(),
        **{name: [line for line in found[name] if bears_on_it(str(line))] for name in ("notes", "problems")},
        "gaps": [gap for gap in found.get("gaps", ()) if gap.get("path") in own and not choice.names_another(gap)],
    }
    unlisted = sum(len(found.get(name, ())) - len(kept[name]) for name in ("problems", "gaps", "unparsed"))
    if unlisted:
        kept["notes"].append(
            f"WARNING this exhibit does not list {plural(unlisted, 'problem')} with other files of this input;"
            " a run without --session does"
        )
    return {**{name: found[name] for name in _OF_THE_INPUT if name in found}, **kept, "sources": sources}
