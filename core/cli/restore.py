"""The `restore` command: write every version of every file that the evidence can give back."""

import argparse
import collections
import contextlib
import fnmatch
import os
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from .. import outputs, terminal, workers
from ..contract.edits import CONTENTS
from ..errors import Fatal
from ..files import actions, restored, spelling
from ..files.versions import Contents, Histories, History, Loss, Version
from ..results import exhibit
from ..results.folder import claim
from ..results.rowformat import BLANK, dump
from ..results.saved_rows import KEY_FIELDS
from ..terminal import plural
from ..timeline import filters, saved_timeline
from ..timeline.pipeline import Options, Pipeline
from . import arguments, restore_snapshots
from .run_secrets import RunSecrets


class _Choice(NamedTuple):
    """Which versions to write. It is applied last: an edit that a filter hid would still have changed the file."""

    filters: filters.Filters
    globs: List[str]
    at: str
    sessions: Optional[Set[Tuple[str, ...]]] = None  # the user, agent and id of each, with its subagents

    def wants(self, path: str) -> bool:
        """A glob matches the whole path or its end, or a folder above it."""
        if not self.globs:
            return True
        ends = (folder.split("/") for folder in spelling.enclosing(path.replace("\\", "/")) if folder)
        parts = ["/".join(names[start:]) for names in ends for start in range(min(len(names), 64))]
        is_windows = spelling.is_windows(path)
        return any(
            fnmatch.fnmatchcase(part, glob.lower() if is_windows else glob) for glob in self.globs for part in parts
        )

    def keeps(self, source: Dict[str, str]) -> bool:
        if self.filters.agents and source["agent"] not in self.filters.agents:
            return False
        if self.sessions is not None and _whose(source) not in self.sessions:
            return False
        return self.filters.in_window({**BLANK, **source}) and not (self.at and source["timestamp_utc"] > self.at)


def run(args: argparse.Namespace) -> int:
    if not args.inputs and not args.carve:
        raise Fatal("give an INPUT, or --carve FILE")
    choice = _choice(args)
    jobs = args.jobs or workers.default_jobs()
    options = Options(args.inputs, args.carve, arguments.read_options(args), choice.filters, args.recover, jobs)
    Pipeline(options._replace(output=args.output))  # which checks the filters
    pipeline = Pipeline(options._replace(filters=filters.Filters(), output=args.output, edits=CONTENTS))
    secrets = RunSecrets(pipeline, True) if args.redact else None
    with contextlib.ExitStack() as stack:
        if secrets:
            stack.enter_context(secrets.kept_off_the_terminal())
        folder = stack.enter_context(claim(args.output))
        for name in {restored.INDEX, restored.FOLDER}.intersection(map(str.lower, folder.names())):
            raise Fatal(
                f"{os.path.join(args.output, name)} exists, and restore overwrites nothing; give -o a new folder"
            )
        work_dir = stack.enter_context(outputs.work_directory(args.work_dir))
        timeline = stack.enter_context(outputs.work_directory(work_dir))
        contents = Contents(stack.enter_context(open(os.path.join(work_dir, "contents"), "w+b")))
        problems: List[str] = []
        with terminal.Progress() as progress:
            summary = pipeline.run(timeline, work_dir, None, progress)
            if args.session:
                keys = exhibit.choose(timeline, args.session).keys
                choice = choice._replace(sessions={_whose(dict(zip(KEY_FIELDS, key))) for key in keys})
            progress.update("rebuilding files")
            histories = _histories(pipeline, timeline, contents, choice, problems)
            if secrets:
                secrets.learn(timeline, work_dir, progress)
            clean = _cleaner(secrets, histories, contents)
            counts = _write(folder.staging, histories, contents, choice, clean)
        folder.publish()
        summary.show("window: all times", str)
        for problem in dict.fromkeys(problems):
            terminal.say(f"problem: {problem}")
        terminal.say(f"restored:   {plural(sum(counts), 'version')} of {plural(sum(map(bool, counts)), 'file')}")
        terminal.say(f"wrote:      {os.path.join(args.output, restored.INDEX)}")
        _say_losses(histories, choice)
    return 0 if any(counts) else 1


def _whose(record: Dict[str, str]) -> Tuple[str, ...]:
    return record["user"], record["agent"], record["session_id"]


def _choice(args: argparse.Namespace) -> _Choice:
    globs = [glob.replace("\\", "/").rstrip("/") or "*" for glob in args.path]
    chosen = filters.parse(args.since, args.until, args.keep_undated, args.match, args.ignore_case, args.agent)
    try:
        return _Choice(chosen, globs, filters.parse(None, args.at, False, None, False, ()).until)
    except Fatal as error:
        raise Fatal(str(error).replace("--until", "--at")) from error


def _histories(
    pipeline: Pipeline, timeline: str, contents: Contents, choice: _Choice, problems: List[str]
) -> List[History]:
    saved = [one.path for one in pipeline.inputs if saved_timeline.find(one.path)]
    problems += [f"{path}: an earlier output has only what was written whole; give the evidence" for path in saved]
    histories = Histories(contents, choice.wants, may_rebuild=not saved)
    backups = collections.deque(restore_snapshots.Reader(contents, choice.wants, problems).read(pipeline, timeline))

    def take_backups(before: str) -> None:
        while backups and backups[0].latest < before:
            _, row, path, content, why_not = backups.popleft()
            path = histories.spellings.absolute(path, row)
            if content:
                histories.backup(row, path, content)
            else:
                histories.lose(row, path, why_not)

    for action in actions.read(timeline):
        take_backups(action.row["timestamp_utc"] or "~")
        histories.take(action)
    take_backups("~")
    return histories.finish()


def _cleaner(
    secrets: Optional[RunSecrets], histories: List[History], contents: Contents
) -> Optional[Callable[[str], str]]:
    if not secrets:
        return None
    for content in dict.fromkeys(version.content for file in histories for version in file.versions):
        secrets.known.learn(contents.text(content))
    return secrets.known.redact


def _write(
    directory: str, histories: List[History], contents: Contents, choice: _Choice, clean: Optional[Callable[[str], str]]
) -> List[int]:
    """Returns the number of versions that were written of each file."""
    writer, counts = restored.Writer(directory, clean), []
    with outputs.create_private(os.path.join(directory, restored.INDEX)) as index:
        for file in histories:
            chosen = list(_versions(file, contents, choice))
            chosen = chosen[-1:] if choice.at else chosen
            for number, version in chosen:
                index.write(dump(writer.write(file, number, version, contents.get(version.content))) + b"\n")
            counts.append(len(chosen))
    return counts


def _versions(file: History, contents: Contents, choice: _Choice) -> Iterator[Tuple[int, Version]]:
    match = choice.filters.match
    for number, version in enumerate(file.versions, 1):
        is_matched = not match or match.search(file.path) or match.search(contents.text(version.content))
        if is_matched and choice.keeps(version.source):
            yield number, version


def _say_losses(histories: List[History], choice: _Choice) -> None:
    match = choice.filters.match
    lost: List[Tuple[History, List[Loss]]] = [
        (file, [loss for loss in file.losses if choice.keeps(loss.source)])
        for file in histories
        if not match or match.search(file.path)
    ]
    lost = [(file, losses) for file, losses in lost if losses]
    if lost:
        terminal.say()
        terminal.say(f"cannot be given back, or not in every version: {plural(len(lost), 'path')}")
    is_fleet = len({(file.host, file.guest) for file in histories}) > 1
    for file, losses in lost:
        where = " ".join(filter(None, (file.host, file.guest))) + ": " if is_fleet else ""
        terminal.say(f"  {where}{file.path} ({plural(len(file.versions), 'version')} known)")
        for why, source in {loss.why: loss.source for loss in losses}.items():
            terminal.say(f"    {source['timestamp_utc'] or '(undated)'}  {why}")
