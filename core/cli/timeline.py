"""The `timeline` and `report` commands: build every output aside, then move them all into place."""

import argparse
import contextlib
import os
import re
import shutil
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional

from .. import outputs, terminal, workers
from ..errors import Fatal, is_full_disk
from ..results.folder import claim
from ..results.rowformat import read_own
from ..timeline import checkpoints, filters
from ..timeline.pipeline import Options, Pipeline
from ..timeline.summary import Summary
from ..windows import plain
from . import arguments

_TIMELINE_FILES = ("timeline.jsonl", "sessions.jsonl", "inventory.json")
_REPORT_FILES = ("findings.jsonl", "secrets.csv", "report.html")
_DERIVED = re.compile(
    r"findings\.jsonl|secrets\.csv|report\.html|timesketch\.jsonl|timeline(?:-\d+)?\.(?:csv|sqlite|body)"
)


class _Built(NamedTuple):
    summary: Summary
    clean: Callable[[str], str]


def run(args: argparse.Namespace) -> int:
    pipeline = Pipeline(_options(args))
    finish = _finisher(args, pipeline.options.jobs)
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(claim(args.output))
        folder.check(_expected(args))
        work_dir = stack.enter_context(outputs.work_directory(args.work_dir))
        resume_dir = stack.enter_context(_resuming(args.output)) if pipeline.is_resumable else None
        stack.enter_context(_naming_the_disks(args.output, plain(os.path.dirname(work_dir))))
        progress = stack.enter_context(terminal.Progress())
        built = _build(pipeline, args.redact, folder.staging, work_dir, resume_dir, progress)
        lines = finish(folder.staging, work_dir, progress)
        written = folder.publish()
    built.summary.show(pipeline.options.filters.window_line(), built.clean)
    for line in lines:
        terminal.say(line)
    terminal.say(f"wrote:      {os.path.join(args.output, '')} {', '.join(written)}")
    stale = [name for name in folder.names() if _DERIVED.fullmatch(name) and name not in written]
    if stale:
        terminal.say(f"note: left from an earlier run, and not updated: {', '.join(stale)}")
    return 0 if built.summary.rows else 1


@contextlib.contextmanager
def open_rows(
    args: argparse.Namespace, on_problem: Optional[Callable[[str], Any]]
) -> Iterator[Iterator[Dict[str, Any]]]:
    """For the Python API: the rows, from a timeline that lasts as long as the block."""
    pipeline = Pipeline(_options(args))
    with outputs.work_directory(args.work_dir) as directory:
        with outputs.work_directory(directory) as work_dir:
            built = _build(pipeline, args.redact, directory, work_dir, None, terminal.Progress(enabled=False))
        if on_problem:
            for line in built.summary.lines("problems"):
                on_problem(built.clean(line))
        with contextlib.closing(read_own(os.path.join(directory, "timeline.jsonl"))) as rows:  # type: ignore[type-var]
            yield rows


def _options(args: argparse.Namespace) -> Options:
    if not args.inputs and not args.carve:
        raise Fatal("give an INPUT, or --carve FILE")
    return Options(
        inputs=args.inputs,
        carve=args.carve,
        reading=arguments.read_options(args),
        filters=filters.parse(args.since, args.until, args.keep_undated, args.match, args.ignore_case, args.agent),
        recover=args.recover,
        jobs=args.jobs or workers.default_jobs(),
        output=args.output,
        argv=args.argv,
    )


def _build(
    pipeline: Pipeline,
    redact: bool,
    directory: str,
    work_dir: str,
    resume_dir: Optional[str],
    progress: terminal.Progress,
) -> _Built:
    if not redact:
        return _Built(pipeline.run(directory, work_dir, resume_dir, progress), str)
    from ..secrets import redaction

    with outputs.work_directory(work_dir) as clear:
        summary = pipeline.run(clear, work_dir, resume_dir, progress)
        progress.update("redacting")
        return _Built(summary, redaction.copy(clear, directory))


def _expected(args: argparse.Namespace) -> Iterator[str]:
    """The names of the files that the run will write."""
    yield from _TIMELINE_FILES
    if args.command == "report":
        yield from _REPORT_FILES
    if args.format:
        from ..exports import export

        yield from (export.FORMATS[name] for names in args.format for name in names)


def _finisher(args: argparse.Namespace, jobs: int) -> Callable[[str, str, terminal.Progress], List[str]]:
    """The steps that follow the timeline. Their options are checked now, before any work."""
    formats = [name for names in args.format for name in names]
    rules = None
    if formats:
        from ..exports import export

        export.check(formats)
    if args.command == "report":
        from ..findings.rules import load_rules
        from ..report import build

        rules = load_rules(args.rules)

    def finish(directory: str, work_dir: str, progress: terminal.Progress) -> List[str]:
        lines = []
        if rules is not None:
            progress.update("writing the report")
            lines += build.write(directory, rules, jobs, args.redact, work_dir)
        if formats:
            progress.update("exporting")
            lines += [f"note: {note}" for note in export.write(directory, formats)]
        return lines

    return finish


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
