#!/usr/bin/env python3
"""Find, preserve and read what AI agents left on a host.

The public API is `main`, `detect`, `timeline`, the `Error` that the last two raise, and the parser contract.
"""

import contextlib
import importlib
import os
import sys
from typing import Any, Dict, Iterator, Optional, Sequence

# This file makes itself a package, so that its imports are relative and cannot meet a host kit's own `core`.
__path__ = [os.path.dirname(os.path.abspath(__file__))]
if __name__ in ("__main__", "__mp_main__"):
    sys.dont_write_bytecode = True
    __package__ = "doubleagent"
    globals()["__spec__"] = None
    sys.modules["doubleagent"] = sys.modules[__name__]
else:
    __package__ = __name__
    if __spec__ is not None:
        __spec__.submodule_search_locations = __path__


@contextlib.contextmanager
def _no_bytecode() -> Iterator[None]:
    """The tool may sit on the evidence host, so nothing is cached beside it. A host program keeps its own setting."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


with _no_bytecode():
    from .core import terminal
    from .core.cli import arguments
    from .core.errors import Fatal as Error
    from .core.version import VERSION as __version__

__all__ = ["Error", "__version__", "detect", "main", "timeline"]


def main(argv: Optional[Sequence[str]] = None) -> int:
    """Run one command, as from the command line, and return its exit code."""
    try:
        with _no_bytecode():
            code = _run(sys.argv[1:] if argv is None else [os.fspath(word) for word in argv])
        terminal.flush()
        return code
    except KeyboardInterrupt:
        terminal.warn("interrupted")
        return 130
    except BrokenPipeError:
        return 0
    except Exception as error:
        if os.environ.get("DOUBLEAGENT_DEBUG"):
            raise
        terminal.warn(f"error: {_explain(error)}")
        return 2


def detect(path: "os.PathLike[str] | str", **options: Any) -> Dict[str, Any]:
    """What `detect --json` prints. Options are the command's, as keywords: `user="alice", files=True`."""
    with _no_bytecode():
        found: Dict[str, Any] = _module("detect").examine(arguments.for_api("detect", os.fspath(path), options))
    return found


def timeline(path: "os.PathLike[str] | str", **options: Any) -> Iterator[Dict[str, Any]]:
    """Yield the rows of `timeline.jsonl`. Options are the command's, as keywords: `since="3d", agent=["aider"]`.

    `on_problem`, if given, is called with each problem line.
    """
    on_problem = options.pop("on_problem", None)
    with contextlib.ExitStack() as stack:
        with _no_bytecode():
            args = arguments.for_api("timeline", os.fspath(path), options)
            rows = stack.enter_context(_module("timeline").open_rows(args, on_problem))
        yield from rows


def console() -> None:
    """Run as the whole process: a kill cleans up as Ctrl-C does, and a closed pipe stays quiet to the end."""
    import gc
    import signal

    gc.set_threshold(50_000)  # decoded records hold no cycles, and the default looks for them every 700 objects
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:  # nohup stays
            signal.signal(getattr(signal, name), signal.default_int_handler)
    bytes(24 << 20)  # once it has freed a large block, glibc stops returning smaller ones only to fault them in again
    sys.stdout, sys.stderr = terminal.in_utf8(sys.stdout), terminal.in_utf8(sys.stderr)
    code = main()
    try:
        terminal.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would complain
    sys.exit(code)


def _run(argv: Sequence[str]) -> int:
    try:
        args = arguments.parse(argv)
    except SystemExit as done:  # argparse has printed the help, the version or the mistake
        return int(done.code or 0)
    return int(_module(args.module).run(args))


def _module(name: str) -> Any:
    """Import a step only when it runs: with no bytecode cache, each import costs a compilation."""
    return importlib.import_module(f".core.cli.{name}", __package__)


def _explain(error: Exception) -> str:
    if isinstance(error, Error):
        return str(error)
    if isinstance(error, OSError):
        return str(Error.from_os(error))
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal fault, {type(error).__name__}: {error} (DOUBLEAGENT_DEBUG=1 shows where)"


if __name__ == "__main__":
    console()
