"""One collection from start to finish: the archive, the files beside it, and the summary."""

import errno
import json
import os
import sys
import time
from typing import Any, Dict, Iterable, Iterator

from .. import gaps, terminal
from ..archive.tar_writer import TarWriter
from ..discovery import registry, zones
from ..errors import Fatal
from ..fs.file_system import FileSystem
from ..fs.os_files import OsFileSystem, to_text
from ..real_files import reason
from ..terminal import plural
from ..version import VERSION
from .archiver import Archiver
from .budget import Budget
from .file_copy import copy_file
from .items import Traversal
from .log import Log, utc
from .manifest_rows import Group, Manifest
from .options import CollectOptions
from .output import ARCHIVE, INSIDE, LOG, MANIFEST, SUMMARY, Output
from .scope import HostScope

_OPTIONS = ("full", "deep", "no_secrets", "no_projects", "no_docker", "max_file_size", "max_seconds", "keep")


def run(options: CollectOptions) -> int:
    budget, log = Budget(options.max_seconds), Log(options.quiet)
    log.record(f"doubleagent {VERSION} {to_text(' '.join(options.argv))}")
    scope = HostScope(options, log)
    directory = options.output or os.curdir
    try:
        output = Output(directory, scope.host)
    except FileExistsError:
        raise Fatal(f"{directory}: not a directory") from None
    scope.work_dir = output.staging
    try:
        with log.progress, scope.resources:
            manifest = _write(options, scope, output, budget, log)
        digest = output.publish()
    except OSError as error:
        advice = "; give -o a folder on another disk" if error.errno in (errno.ENOSPC, errno.EFBIG) else ""
        raise Fatal(f"{directory}: {reason(error)}; no collection was written{advice}") from error
    else:
        _summarize(scope, manifest, output, digest)
        if options.keep:
            _keep(output)
    finally:
        output.clean()
    return 0


def _write(options: CollectOptions, scope: HostScope, output: Output, budget: Budget, log: Log) -> Manifest:
    with output.create(ARCHIVE) as archive:
        tar = TarWriter(archive)
        with output.create(MANIFEST) as rows:
            manifest = Manifest(rows)
            groups = Traversal(scope, budget, log, options.full, options.deep).groups()
            Archiver(scope, tar, manifest, options, budget, log).take_all(_not_ours(groups, scope.root.fs, output, log))
        for warning in registry.warnings(scope.root):
            log.warn(warning)
        _warn_of_gaps(manifest.counts, budget, log)
        scope.gaps += manifest.gaps.all()
        for line in gaps.lines(gaps.from_records(gaps.records(scope.gaps)), "collection.json"):
            log.say(line, always=True)
        log.record("finished: " + ", ".join(f"{name} {count}" for name, count in manifest.counts.items() if count))
        with output.create(SUMMARY) as file:
            file.write(json.dumps(_describe(options, scope, output, manifest, log), indent=2).encode("ascii") + b"\n")
        with output.create(LOG) as file:
            file.write("".join(log.lines).encode("utf-8"))
        for name, suffix in INSIDE.items():
            copy = copy_file(tar, OsFileSystem(), output.draft(suffix), name, lambda: False)
            if copy.error:
                raise OSError(errno.EIO, f"{name} cannot be read back: {copy.error}")
        tar.finish()
    return manifest


def _not_ours(groups: Iterable[Group], fs: FileSystem, output: Output, log: Log) -> Iterator[Group]:
    """The output folder may lie inside an agent's."""
    left_out = 0
    for group in groups:
        local = group[0].found.local
        if group[0].root.fs is not fs:  # inside a guest's disk
            yield group
        elif output.is_own(local):
            continue
        elif output.is_of_other_collection(fs, local):
            left_out += 1
        else:
            yield group
    if left_out:
        log.note(f"left out {plural(left_out, 'file')} of earlier collections in {output.directory}")


def _warn_of_gaps(counts: Dict[str, int], budget: Budget, log: Log) -> None:
    failed, late = counts["error_read"] + counts["error_copy"], counts["skipped_time"]
    if failed:
        log.warn(f"{plural(failed, 'path')} could not be read; the manifest has each as error_read or error_copy")
    if late:
        log.warn(
            f"--max-seconds {budget.seconds} left out {plural(late, 'path')}; the manifest has each as skipped_time"
        )


def _describe(
    options: CollectOptions, scope: HostScope, output: Output, manifest: Manifest, log: Log
) -> Dict[str, Any]:
    return {
        "tool": "doubleagent",
        "version": VERSION,
        "hostname": scope.host,
        "hostname_source": scope.host_source,
        "mode": scope.mode,
        "root": to_text(os.path.abspath(options.root)) if options.root else "/",
        "platform": sys.platform,
        "started": utc(output.started),
        "finished": utc(time.time()),
        "options": {
            **{name: getattr(options, name) for name in _OPTIONS},
            "users": scope.users,
            "projects": [to_text(path) for path in options.project],
        },
        "users": list(dict.fromkeys(home.user for home in scope.homes)),
        "homes": [home.path for home in scope.homes],
        "projects": [project.path for project in scope.projects],
        "counts": manifest.counts,
        "docker": {
            "volumes_found": len(scope.docker.volumes),
            "volumes_collected": sum(volume.entry is not None for volume in scope.docker.volumes),
            "unreadable": len(scope.docker.unreadable),
            "docker_desktop": bool(scope.docker.desktop),
        },
        "timezone": zones.describe(scope.root),
        "guests": scope.guests,
        "gaps": gaps.records(scope.gaps),
        "notes": log.notes,
        "archive": output.stem + ARCHIVE,
    }


def _summarize(scope: HostScope, manifest: Manifest, output: Output, digest: str) -> None:
    """Short, because a console may show only stdout, and only its end."""
    counts = manifest.counts
    where = f"{plural(len(scope.homes), 'home')}, {plural(len(scope.projects), 'project')}"
    terminal.say(f"examined: {where} and {plural(len(scope.docker.volumes), 'volume')} of {scope.host}")
    terminal.say(f"collected: {plural(counts['collected'], 'file')}, {terminal.size(counts['collected_bytes'])}")
    agents = ", ".join(f"{agent} {count:,}" for agent, count in sorted(manifest.agents.items()))
    terminal.say(f"agents: {agents or 'none'}")
    left = [f"{name} {count:,}" for name, count in counts.items() if count and not name.startswith("collected")]
    if left:
        terminal.say("not copied: " + ", ".join(left))
    if scope.gaps:
        terminal.say(f"not read: {plural(len(gaps.records(scope.gaps)), 'place')}; `gaps` in collection.json has each")
    terminal.say(f"archive: {to_text(os.path.abspath(output.path(ARCHIVE)))}")
    terminal.say(f"sha256: {digest}")


def _keep(output: Output) -> None:
    try:
        terminal.say(f"unpacked: {to_text(os.path.abspath(output.unpack()))}")
    except OSError as error:
        raise Fatal(f"{output.path('')}: {reason(error)}; the archive is complete, but -k left no copy") from error
