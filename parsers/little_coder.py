"""little-coder: its checkpoints, each a file that a session was about to change. It launches pi, so its conversations
are reported under `pi`, with the same session id.

A checkpoint's name is its path with other characters turned into `_`, which cannot be undone. Only calls with a
`file_path` argument leave one.
"""

from ._content import describe_bytes
from ._contract import Events, Files, Group, Parser, Session, Source
from ._pi import session_id_in

_ABSENT = ".absent"
_NO_SESSION = "default"


def read_checkpoints(files: Files) -> Events:
    transcripts = {source.name for source in files[0].find(".pi/**/*.jsonl")}

    def on_file(source: Source) -> Events:
        transcript = source.parts[-2]
        session = Session(source, "" if transcript == _NO_SESSION else session_id_in(transcript))
        is_new = source.name.endswith(_ABSENT)
        name = source.name[: -len(_ABSENT)] if is_new else source.name
        before = "did not exist" if is_new else "held " + describe_bytes(source.data(), "file")
        yield session.system(
            "other", f"Before the session wrote to it, {name} {before}", target=name, name="checkpoint"
        )
        if transcript not in transcripts:  # pi can be told to keep its sessions anywhere
            yield session.trace("a checkpoint folder", certain=False)

    return files.each(on_file)


PARSER = Parser(
    agent="little-coder",
    validated="source",
    checked_version="1.0.3",
    stores=[Group(".little-coder/checkpoints/*/*", read_checkpoints, lambda _: "all", secondary=True)],
)
