"""The `timeline` and `report` commands: build every output aside, then move them all into place."""

import argparse
import contextlib
import functools
import os
import shutil
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterator, List, Optional, Tuple

from .. import outputs, terminal, workers
from ..contract.component_reading import TakeOut
from ..contract.edits import CHANGES, NO_EDITS
from ..errors import Fatal, is_full_disk
from ..results.folder import OutputFolder, claim
from ..results.rowformat import read_own
from ..timeline import checkpoints, filters
from ..timeline.pipeline import Options, Pipeline
from ..timeline.summary import Summary, of_folder
from ..windows import plain
from . import arguments

if TYPE_CHECKING:
    from .run_indicators import RunIndicators
    from .run_secrets import RunSecrets

_NAMED = 10
_TIMELINE_FILES = ("timeline.jsonl", "sessions.jsonl", "inventory.json")
_REPORT_FILES = (
    "findings.jsonl",
    "secrets.csv",
    "report.html",
    "files.jsonl",
    "edits.jsonl",
    "installed.jsonl",
    "components.jsonl",
)


def run(args: argparse.Namespace) -> int:
    pipeline = Pipeline(_options(args))
    indicators = _indicators(args, pipeline)
    finish = _finisher(args, pipeline.options.jobs, indicators)
    secrets = _secrets(args, pipeline)
    with secrets.kept_off_the_terminal() if secrets else contextlib.ExitStack():
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(claim(args.output))
            removes_earlier = bool(args.redact or args.session)
            folder.check([*_expected(args), *(folder.outputs() if removes_earlier else ())])
            work_dir = stack.enter_context(outputs.work_directory(args.work_dir))
            resume_dir = stack.enter_context(_resuming(args.output)) if pipeline.is_resumable else None
            stack.enter_context(_naming_the_disks(args.output, plain(os.path.dirname(work_dir))))
            progress = stack.enter_context(terminal.Progress())
            clear = stack.enter_context(outputs.work_directory(work_dir)) if args.redact else folder.staging
            if indicators:
                indicators.prepare(work_dir)
            summary, lines = _write_timeline(pipeline, secrets, clear, work_dir, resume_dir, progress)
            lines += finish(clear, folder.staging, secrets, work_dir, progress)
            earlier = folder.outputs()
            written = folder.publish(earlier if removes_earlier else ())
            interrupted = os.path.join(args.output, checkpoints.RESUME_FOLDER)  # it holds clear rows
            if args.redact and not resume_dir and not os.path.islink(interrupted):
                outputs.remove_tree(interrupted)
        summary.show(pipeline.options.filters.window_line(), str)
        for line in lines:
            terminal.say(line)
        terminal.say(f"wrote:      {os.path.join(args.output, '')} {', '.join(written)}")
        _say_what_else_was_there(folder, earlier, written, args)
    return 0 if summary.rows else 1


def _write_timeline(
    pipeline: Pipeline,
    secrets: Optional["RunSecrets"],
    directory: str,
    work_dir: str,
    resume_dir: Optional[str],
    progress: terminal.Progress,
) -> Tuple[Summary, List[str]]:
    summary = pipeline.run(directory, work_dir, resume_dir, progress)
    if secrets:
        secrets.learn(directory, work_dir, progress)  # from every session, since another may name a value
    if not pipeline.options.filters.sessions:
        return summary, []
    from . import exhibits

    lines = exhibits.cut(directory, pipeline.options, work_dir, progress)
    return of_folder(directory), lines


def _say_what_else_was_there(
    folder: OutputFolder, earlier: List[str], written: List[str], args: argparse.Namespace
) -> None:
    is_redacted = args.redact
    stale = ", ".join(name for name in earlier if name not in written)
    if stale and is_redacted:
        terminal.say(f"note: removed, since an earlier run may have left secrets in them: {stale}")
    elif stale and args.session:
        terminal.say(f"note: removed, since an earlier run may have left other sessions in them: {stale}")
    elif stale:
        terminal.say(f"note: left from an earlier run, and not updated: {stale}")
    others = [name for name in folder.names() if name not in written] if is_redacted else []
    if others:
        more = ", ..." if len(others) > _NAMED else ""
        terminal.say(f"note: also in that folder, and not redacted: {', '.join(others[:_NAMED])}{more}")


@contextlib.contextmanager
def open_rows(
    args: argparse.Namespace, on_problem: Optional[Callable[[str], Any]]
) -> Iterator[Iterator[Dict[str, Any]]]:
    """For the Python API: the rows, from a timeline that lasts as long as the block."""
    pipeline, progress = Pipeline(_options(args)), terminal.Progress(enabled=False)
    secrets = _secrets(args, pipeline)
    with outputs.work_directory(args.work_dir) as directory:
        with outputs.work_directory(directory) as work_dir, outputs.work_directory(directory) as clear:
            summary, _ = _write_timeline(pipeline, secrets, clear if secrets else directory, work_dir, None, progress)
            if secrets:
                secrets.redact(clear, directory)
        if on_problem:
            for line in summary.lines("problems"):
                on_problem(secrets.known.redact(line) if secrets else line)
        with contextlib.closing(read_own(os.path.join(directory, "timeline.jsonl"))) as rows:  # type: ignore[type-var]
            yield rows


def _options(args: argparse.Namespace) -> Options:
    if not args.inputs and not args.carve:
        raise Fatal("give an INPUT, or --carve FILE")
    # In the C locale, Python 3.6 leaves the bytes of an argument undecoded.
    match = args.match and args.match.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    chosen = filters.parse(args.since, args.until, args.keep_undated, match, args.ignore_case, args.agent)
    return Options(
        inputs=args.inputs,
        carve=args.carve,
        reading=arguments.read_options(args),
        filters=chosen._replace(sessions=tuple(args.session)),
        recover=args.recover,
        jobs=args.jobs or workers.default_jobs(),
        output=args.output,
        argv=args.argv,
        edits=CHANGES if args.command == "report" else NO_EDITS,
        take_out=_take_out() if args.command == "report" else None,
    )


def _take_out() -> TakeOut:
    from ..secrets import stored

    return stored.take_out


def _secrets(args: argparse.Namespace, pipeline: Pipeline) -> Optional["RunSecrets"]:
    """None for a plain timeline, which has no use for them."""
    if not args.redact and args.command != "report":
        return None
    from .run_secrets import RunSecrets

    return RunSecrets(pipeline, args.redact)


def _indicators(args: argparse.Namespace, pipeline: Pipeline) -> Optional["RunIndicators"]:
    if args.command != "report" or not args.ioc:
        return None
    from .run_indicators import RunIndicators

    return RunIndicators(args.ioc, pipeline)


def _expected(args: argparse.Namespace) -> Iterator[str]:
    """The names of the files that the run will write."""
    yield from _TIMELINE_FILES
    if args.command == "report":
        yield from _REPORT_FILES
        yield from ["ioc_hits.jsonl"] if args.ioc else ()
    if args.format:
        from ..exports import export

        files = {**export.FORMATS, "markdown": "summary.md"}
        yield from (files[name] for names in args.format for name in names)


def _finisher(args: argparse.Namespace, jobs: int, indicators: Optional["RunIndicators"]) -> Callable[..., List[str]]:
    """The steps that follow the timeline. Their options are checked now, before any work."""
    formats = [name for names in args.format for name in names]
    rules = case = None
    if formats:
        from ..exports import export

        export.check(formats)
    if args.command == "report":
        from ..findings.casework import Casework
        from ..findings.rules import load_rules
        from ..report import build
        from . import case_summary

        rules = load_rules(args.rules)
        if args.session and args.verdicts and _is_in(args.verdicts, args.output):
            raise Fatal("--session: the exhibit would replace the folder that holds --verdicts; give -o another")
        case = Casework(args.verdicts, args.baseline, is_exhibit=bool(args.session))

    def finish(
        clear: str, directory: str, secrets: Optional["RunSecrets"], work_dir: str, progress: terminal.Progress
    ) -> List[str]:
        """`clear` holds the timeline. It is the output's `directory` itself unless the run redacts."""
        lines = []
        redact = functools.partial(secrets.redact, clear, directory) if secrets and args.redact else None
        if secrets and rules is not None and case:
            progress.update("writing the report")
            lines += build.write(
                clear, rules, jobs, redact, work_dir, secrets.known, case, indicators.hunt() if indicators else None
            )
            lines += case_summary.lines(directory, case)
        elif redact:
            progress.update("redacting")
            redact()
        if formats:
            progress.update("exporting")
            lines += [f"note: {note}" for note in export.write(directory, set(formats) - {"markdown"})]
        if "markdown" in formats:
            from ..report import markdown_summary

            markdown_summary.write(directory)
        return lines

    return finish


def _is_in(path: str, folder: str) -> bool:
    return os.path.dirname(os.path.realpath(path)) == os.path.realpath(folder)


@contextlib.contextmanager
def _naming_the_disks(output: str, work_dir: str) -> Iterator[None]:
    """A failed write does not say which file it was for, so show what each of the two places has left."""
    try:
        yield
    except (OSError, Fatal) as error:
        if not is_full_disk(error):
            raise
        places = (("-o", output), ("--work-dir", work_dir))
        free = (f"{option} {path} has {terminal.size(shutil.disk_usage(path).free)} free" for option, path in places)
        raise Fatal(f"{Fatal.from_os(error) if isinstance(error, OSError) else error}; {', '.join(free)}") from error


@contextlib.contextmanager
def _resuming(output: str) -> Iterator[str]:
    try:
        with checkpoints.resumable(output) as folder:
            yield folder
    finally:
        kept = os.path.join(output, checkpoints.RESUME_FOLDER)
        if os.path.isdir(kept):
            terminal.warn(f"note: finished inputs are kept in {kept}; the same command resumes from them")
