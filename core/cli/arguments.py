"""The commands and their options, with the help that describes them."""

import argparse
from typing import Any, Callable, Dict, NamedTuple, Sequence, Tuple

from ..inputs.evidence import ReadOptions
from ..limits import Limits
from ..version import VERSION

FORMATS = ("csv", "timesketch", "sqlite", "bodyfile", "markdown")
_ARCHIVE_LIMITS = ("max_decompressed_mib", "max_expanded_gib", "max_members")
_LIMIT_HELP = {
    "max_line_mib": "longest line of a transcript",
    "max_document_mib": "largest document or database value read whole",
    "max_depth": "deepest JSON nesting",
    "max_decompressed_mib": "most that one compressed transcript or sparse member may expand to",
    "max_expanded_gib": "most that may be unpacked from one archive",
    "max_members": "most members in one archive",
    "max_stall_seconds": "longest that a worker may make no progress on a file",
}


def _at_least(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return convert


def _formats(text: str) -> Sequence[str]:
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    for name in names:
        if name not in FORMATS:
            raise argparse.ArgumentTypeError(f"no format {name!r}; choose from {', '.join(FORMATS)}")
    return names


def _limits(parser: argparse.ArgumentParser, fields: Sequence[str]) -> None:
    add = parser.add_argument_group("limits").add_argument
    for field in fields:
        default = getattr(Limits(), field)
        text = f"{_LIMIT_HELP[field]} (default {default})"
        add("--" + field.replace("_", "-"), type=_at_least(1), default=default, metavar="N", help=text)


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--user", default="", help="the user, where the evidence cannot say")
    add("--host", default="", help="the host name to record")
    add("--work-dir", metavar="DIR", help="where to unpack and sort (default: the system's temp folder)")
    add("--no-projects", action="store_true", help="do not look for project directories in a loose tree")
    add("--no-guests", action="store_true", help="leave WSL, containers and virtual machines unread, as gaps")
    add("--salvage", action="store_true", help="keep what can be read of a damaged archive")


def _detect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="an archive, collection, disk image, home or agent directory")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--files", action="store_true", help="list every attributed file")
    _reading(parser)
    _limits(parser, _ARCHIVE_LIMITS)


def _parsing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", metavar="INPUT", nargs="*", help="evidence, a folder of host archives, or an earlier output folder")
    add("-o", "--output", metavar="DIR", required=True, help="where to write")
    add("--redact", action="store_true", help="replace each secret with its kind and a fingerprint")
    add("--jobs", type=_at_least(1), metavar="N", help="processes to use (default: all cores)")
    add = parser.add_argument_group("filters").add_argument
    add("--agent", action="append", default=[], help="only this agent (repeatable)")
    add("--session", metavar="ID", action="append", default=[], help="only this one and its subagents (repeatable)")
    add("--since", metavar="TIME", help="an ISO date or time, an epoch, or an age such as 3d; UTC unless it says")
    add("--until", metavar="TIME", help="the same; a date includes that whole day")
    add("--keep-undated", action="store_true", help="with a window, also keep rows with no time of their own")
    add("--match", metavar="REGEX", help="only rows whose text or target matches; a call keeps its result")
    add("-i", "--ignore-case", action="store_true", help="--match ignores case")
    add = parser.add_argument_group("times and recovery").add_argument
    add("--timezone", metavar="ZONE", default="", help="the host's zone, a name or +05:30 (default: from the evidence)")
    add("--recover", action="store_true", help="also read deleted database rows, and deleted files of NTFS images")
    add("--carve", metavar="FILE", action="append", default=[], help="find records in raw bytes (repeatable)")
    _reading(parser)
    _limits(parser, Limits._fields)


def _timeline(parser: argparse.ArgumentParser) -> None:
    _parsing(parser)
    parser.add_argument("--format", type=_formats, action="append", default=[], help="also write: " + ",".join(FORMATS))


def _restore(parser: argparse.ArgumentParser) -> None:
    _parsing(parser)
    add = parser.add_argument
    add("--path", metavar="GLOB", action="append", default=[], help="only these files or folders (repeatable)")
    add("--at", metavar="TIME", help="only each file's last version up to this time")


def _report(parser: argparse.ArgumentParser) -> None:
    _timeline(parser)
    parser.add_argument("--rules", metavar="FILE", action="append", default=[], help="more finding rules (repeatable)")
    parser.add_argument("--ioc", metavar="FILE", action="append", default=[], help="indicators to seek (repeatable)")
    parser.add_argument("--verdicts", metavar="FILE", help="a CSV of id, verdict (confirmed or benign) and note")
    parser.add_argument("--baseline", metavar="DIR", help="an earlier report; findings that it lacks are new")


def _show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="an output folder of timeline or report")
    parser.add_argument("session", metavar="SESSION", nargs="?", help="a session id, or its start")
    parser.add_argument("--full", action="store_true", help="print long outputs and context whole")


def _collect(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="DIR", help="where to write (default: the current directory)")
    add("-r", "--root", metavar="PATH", help="collect from a disk image, mounted or not, instead of this host")
    add("-u", "--users", metavar="NAMES", action="append", default=[], help="only these users, comma-separated")
    add("-p", "--project", metavar="DIR", action="append", default=[], help="also this project (repeatable)")
    add("--full", action="store_true", help="also take caches, binaries and other excluded trees")
    add("--deep", action="store_true", help="also take temp roots, moved homes and machine-wide policy")
    add("--no-secrets", action="store_true", help="leave out credential files, and the chats that some hold")
    add("--no-projects", action="store_true", help="do not discover project directories")
    add("--no-docker", action="store_true", help="do not look at Docker and Podman volumes")
    add("--no-guests", action="store_true", help="leave WSL, containers and virtual machines unread, as gaps")
    add("--host", default="", metavar="NAME", help="the host name to record (default: the host's or image's own)")
    add("--max-file-size", type=_at_least(0), default=256, metavar="MIB", help="skip larger files (256; 0 lifts it)")
    add("--max-seconds", type=_at_least(0), default=0, metavar="N", help="stop copying after N s; transcripts go first")
    add("-k", "--keep", action="store_true", help="keep an unpacked copy beside the archive")
    add("--inventory", action="store_true", help="write nothing; print who uses which agent as JSON Lines")
    add("--list", action="store_true", help="print the catalog and stop")
    add("-q", "--quiet", action="store_true", help="print no progress")
    add("--version", action="version", version=VERSION)


def _verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a collection, packed or extracted, or a folder of them")
    parser.add_argument("--work-dir", metavar="DIR", help="where to put temporary files")
    _limits(parser, _ARCHIVE_LIMITS)


def _inventory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="FILE_OR_DIR", nargs="+", help="saved output of collect --inventory")
    parser.add_argument("-o", "--output", metavar="CSV", help="write here instead of stdout")


def _catalog(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agents", action="store_true", help="each agent, its parser and what that was validated on")


class _Command(NamedTuple):
    module: str  # beside this one, with run(args)
    options: Callable[[argparse.ArgumentParser], None]
    summary: str
    examples: Tuple[str, ...]


_COMMANDS = {
    "detect": _Command(
        "detect",
        _detect,
        "say which agents left state, for which users and projects",
        ("detect /mnt/image", "detect host01_agent-artifacts.tar.gz --json --files", "detect archives/"),
    ),
    "timeline": _Command(
        "timeline",
        _timeline,
        "write one timeline of who asked for what and what was done",
        (
            "timeline /mnt/image -o out",
            "timeline out -o narrow --since 2026-10-01 --until 2026-10-02 --match 'curl|scp' --format csv",
            "timeline /mnt/image --recover --carve disk.raw -o out",
        ),
    ),
    "report": _Command(
        "timeline",
        _report,
        "write the timeline, findings, secrets to rotate and an offline report",
        ("report /mnt/image -o out", "report archives/ -o out --redact --rules team.json"),
    ),
    "restore": _Command(
        "restore",
        _restore,
        "write every version of every file that the agents' records hold",
        ("restore /mnt/image -o files", "restore /mnt/image -o files --path 'src/*.py' --at 2026-10-01T14:00"),
    ),
    "show": _Command("show", _show, "list the sessions of a timeline, or print one", ("show out", "show out 3f2b8c1e")),
    "collect": _Command(
        "collect",
        _collect,
        "archive what agents left on this host or an image",
        ("collect -o /cases/42", "collect -r /mnt/image --deep -o /cases/42", "collect --inventory"),
    ),
    "verify": _Command(
        "verify", _verify, "check a collection against its hashes", ("verify host01_agent-artifacts.tar.gz",)
    ),
    "inventory": _Command(
        "inventory", _inventory, "build a fleet table from saved inventories", ("inventory saved/ -o fleet.csv",)
    ),
    "catalog": _Command("agents", _catalog, "print the known paths, or the agents", ("catalog", "catalog --agents")),
}


def _examples(lines: Sequence[str]) -> str:
    return "examples:\n" + "\n".join(f"  doubleagent {line}" for line in lines)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line. Like argparse, this raises SystemExit after help or a mistake."""
    style: Dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        prog="doubleagent",
        description="Find, preserve and read what AI agents left on a host.",
        epilog=_examples([command.examples[0] for command in _COMMANDS.values()]),
        **style,
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, command in _COMMANDS.items():
        about = command.summary.capitalize() + "."
        sub = commands.add_parser(
            name, help=command.summary, description=about, epilog=_examples(command.examples), **style
        )
        sub.set_defaults(module=command.module)
        command.options(sub)
    args = parser.parse_args(_join_offsets(argv))
    if not args.command:
        parser.error("name a command: " + ", ".join(_COMMANDS))
    args.argv = list(argv)
    return args


def _join_offsets(argv: Sequence[str]) -> Sequence[str]:
    """Join `--timezone -05:00` into one word, or argparse would take the offset for an option."""
    words = list(argv)
    for index in reversed(range(len(words) - 1)):
        if words[index] == "--timezone" and words[index + 1][1:2].isdigit():
            words[index : index + 2] = ["--timezone=" + words[index + 1]]
    return words


def for_api(command: str, path: str, options: Dict[str, Any]) -> argparse.Namespace:
    """The arguments of a command called from Python, with keywords for options."""
    # One job unless asked: starting processes is not something that a library call should spring on its host.
    args = parse([command, *(["-o", "", "--jobs", "1"] if command == "timeline" else []), "--", path])
    for name, value in options.items():
        if not hasattr(args, name):
            raise TypeError(f"{command}() has no option {name!r}")
        is_repeatable = isinstance(getattr(args, name), list)
        setattr(args, name, [value] if is_repeatable and isinstance(value, str) else value)
    return args


def limits(args: argparse.Namespace) -> Limits:
    return Limits(**{field: getattr(args, field) for field in Limits._fields if hasattr(args, field)})


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        user=args.user,
        host=args.host,
        work_dir=args.work_dir,
        projects=not args.no_projects,
        salvage=args.salvage,
        timezone=getattr(args, "timezone", ""),
        limits=limits(args),
        guests=not args.no_guests,
    )
