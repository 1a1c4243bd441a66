"""Whom a command talks to, and what it fetches and sends."""

import itertools
import posixpath
import re
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from . import paths
from .command import Command, Options
from .file_uses import copy_ends
from .wrappers import SSH_VALUED


class Transfer(NamedTuple):
    channel: str  # http, socket, ssh, copy, sync, cloud, git, forge, mail or dns
    address: str
    files: Sequence[str] = ()  # local files that it sends; `-` is its input
    texts: Sequence[str] = ()  # arguments that it sends
    saves: Sequence[str] = ()  # local files that it fetches into
    fetches: bool = False  # whether its output comes from there


_CURL_DATA = "-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form"
_CURL_VALUED = (
    f"{_CURL_DATA} -T --upload-file -o --output -H --header -X --request -u --user -A --user-agent -e --referer -b -c "
    "--cookie --cookie-jar -m --max-time --connect-timeout -w --write-out -x --proxy --retry --retry-delay --proto -E "
    "--cert --key --cacert --resolve -K --config --url -D --dump-header -C -r --unix-socket --limit-rate --max-redirs"
)
_WGET_VALUED = (
    "-O -o -P -U -t -T --output-document --directory-prefix --post-file --post-data --body-file --body-data --header "
    "--method --user --password"
)
_WEB_VALUED = "-uri -o -outfile -infile -body -method -headers -contenttype -form -useragent -timeoutsec -credential"
_FILE_FIELD = re.compile(r"(?:[\w.\[\]-]{0,80}=?@|[\w.\[\]-]{1,80}=<)([^;]{1,4096})")
_SOCKET_FILE = re.compile(r"/dev/(?:tcp|udp)/([^/]{1,255})/")
_BUCKET = re.compile(r"(?:s3|gs|r2|b2|oss|https?)://|[\w-]{2,60}:")
_ADDRESS_LIKE = re.compile(r"[\w.@$-]{1,255}(?:[:/]|$)")


def transfers(command: Command) -> List[Transfer]:
    """One for each address."""
    sent = [file for _, file in command.outputs]
    for file in sent + command.inputs:
        socket = _SOCKET_FILE.match(file)
        if socket:
            is_sent = file in sent
            return [Transfer("socket", socket.group(1), ["-"] if is_sent else [], command.args, fetches=not is_sent)]
    if command.name in _TAKE_MANY:
        return _TAKE_MANY[command.name](command)
    one = _HANDLERS[command.name](command) if command.name in _HANDLERS else None
    return [one] if one else []


def _addresses(candidates: Sequence[str]) -> List[str]:
    """The URLs, or else the first word like a host: any other may be the value of an option that is not known."""
    urls = [word for word in candidates if paths.is_url(word)]
    return urls or [word for word in candidates if _ADDRESS_LIKE.match(word)][:1] or [""]


def _address(candidates: Sequence[str]) -> str:
    return _addresses(candidates)[0]


def _file_name(url: str) -> str:
    return posixpath.basename(url.partition("?")[0])


def _fields(values: Sequence[str]) -> List[str]:
    return [match.group(1) for match in map(_FILE_FIELD.match, values) if match]


def _curl(command: Command) -> List[Transfer]:
    if any(arg.lower() in ("-uri", "-outfile", "-usebasicparsing") for arg in command.args):
        return [_web_request(command)]  # PowerShell's alias
    groups = itertools.groupby(command.args, lambda arg: arg in ("--next", "-:"))
    return [
        each for is_mark, args in groups if not is_mark for each in _curl_requests(Options(list(args), _CURL_VALUED))
    ]


def _curl_requests(options: Options) -> Iterator[Transfer]:
    """The data goes to every URL, and each `-o` belongs to the URL in the same place."""
    data = options.values(_CURL_DATA)
    forms = options.values("-F --form --data-urlencode")
    files = _fields([text for text in data if text.startswith("@") or text in forms]) + options.values(
        "-T --upload-file"
    )
    texts, outputs = [*data, *_without_sign_in(options.values("-H --header -A -b"))], options.values("-o --output")
    keeps_names = options.has("-O --remote-name --remote-name-all")
    for index, url in enumerate(_addresses(options.values("--url") + options.operands)):
        saves = outputs[index : index + 1] + ([_file_name(url)] if keeps_names else [])
        yield Transfer("http", url, files, [url, *texts], [name for name in saves if name != "-"], True)


def _without_sign_in(headers: Sequence[str]) -> List[str]:
    """Leaves out authentication headers: a secret in one of those is not a leak."""
    return [header for header in headers if not re.match(r"(?i)[\w-]{0,30}(?:auth|token|key)", header)]


def _wget(command: Command) -> List[Transfer]:
    options = command.options(_WGET_VALUED)
    return [_wget_request(options, url) for url in _addresses(options.operands)]


def _wget_request(options: Options, url: str) -> Transfer:
    folder = "".join(f"{name}/" for name in options.values("-P --directory-prefix")[:1])
    saves = [name for name in options.values("-O --output-document") or [folder + _file_name(url)] if name != "-"]
    texts = [url, *options.values("--post-data --body-data"), *_without_sign_in(options.values("--header"))]
    return Transfer("http", url, options.values("--post-file --body-file"), texts, saves, True)


def _httpie(command: Command) -> Optional[Transfer]:
    words = [word for word in command.options("-a -o").operands if not word.isupper()]
    return Transfer("http", _address(words[:1]), ["-", *_fields(words[1:])], words, (), True)


def _web_request(command: Command) -> Transfer:
    options = command.options(_WEB_VALUED)
    url = _address(options.values("-uri") + options.operands)
    files = options.values("-infile") + (["-"] if options.has("-method") else [])
    return Transfer("http", url, files, [url, *options.values("-body -form")], options.values("-o -outfile"), True)


def _web_client(command: Command) -> Optional[Transfer]:
    url, rest = "".join(command.args[:1]), command.args[1:][-1:]
    if command.name.startswith(".upload"):
        return Transfer("http", url, rest if command.name == ".uploadfile" else (), rest)
    return Transfer("http", url, saves=rest, fetches=True)


def _downloader(command: Command) -> List[Transfer]:
    """`certutil`, `bitsadmin` and the like: a URL and a file."""
    words = [arg for arg in command.args if not arg.startswith("-") and re.search(r"\.|.[/\\]", arg)]
    urls, files = [w for w in words if paths.is_url(w)], [w for w in words if not paths.is_url(w)][-1:]
    if "upload" in (arg.lower().lstrip("/") for arg in command.args):
        return [Transfer("http", _address(urls), files)]
    return [Transfer("http", url, saves=files or [_file_name(url)], fetches=True) for url in urls]


def _socket(command: Command) -> Optional[Transfer]:
    if command.name == "openssl":
        words = [after for flag, after in zip(command.args, command.args[1:]) if flag == "-connect"]
    elif command.name == "socat":
        words = [arg.partition(":")[2] for arg in command.args if re.match(r"(?i)(?:tcp|udp|openssl|ssl)[46]?:", arg)]
        files = [arg.partition(":")[2] for arg in command.args if re.match(r"(?i)(?:file|open):", arg)]
        return Transfer("socket", words[0], ["-", *files], fetches=True) if words else None
    else:
        options = command.options("-w -p -e -c -q -s -i -x")
        words = [] if options.has("-z") else ["(listening)"] if options.has("-l") else options.operands
    return Transfer("socket", words[0], ["-"], fetches=True) if words else None


def _ssh(command: Command) -> Optional[Transfer]:
    words = Options(command.args, SSH_VALUED + " -P", stop_at_operand=True).operands
    put = re.findall(r"(?m)^m?put (?:-r )?(\S{1,4096})", command.stdin or "") if command.name != "ssh" else []
    return Transfer("ssh", words[0], ["-", *put]) if words else None


def _scripted_copy(command: Command) -> Optional[Transfer]:
    """`lftp` and `smbclient`, which take their `put` in an option."""
    options = command.options("-e -c -u -U -p")
    script = ";".join([*options.values("-e -c"), command.stdin or ""])
    files = re.findall(r"\b(?:m?put|mirror (?:-R|--reverse)) ([^\s;]{1,4096})", script)
    return Transfer("copy", options.operands[0], files) if options.operands else None


def _copy(command: Command) -> List[Transfer]:
    sources, destination = copy_ends(command)
    is_networked = paths.is_remote if command.name in ("scp", "rsync") else lambda path: path.startswith("\\\\")
    remote = [source for source in sources if is_networked(source)]
    channel, local = "sync" if command.name == "rsync" else "copy", [name for name in sources if name not in remote]
    sent = [Transfer(channel, destination, local)] if is_networked(destination) else []
    return sent + [Transfer("copy", source) for source in remote]


def _cloud(command: Command) -> Optional[Transfer]:
    words = command.options("--profile --region --endpoint-url --exclude --include --acl --cache-control -h").operands
    start = next(
        (i for i, word in enumerate(words[:3]) if word in ("cp", "sync", "mv", "copy", "rsync", "move", "put")), None
    )
    names = words[start + 1 :] if start is not None else []
    if len(names) < 2 or not _BUCKET.match(names[-1]):
        return None
    return Transfer("cloud", names[-1], [name for name in names[:-1] if not _BUCKET.match(name)])


def _blob(command: Command) -> Optional[Transfer]:
    """The upload commands that name their file and bucket in options."""
    options = command.options("-f -s --file --source --body --account-name --bucket")
    if not {"upload", "upload-batch", "put-object"}.intersection(options.operands[:4]):
        return _cloud(command)
    bucket = "".join(options.values("--account-name --bucket")[:1])
    return Transfer("cloud", bucket, options.values("-f -s --file --source --body"))


def git_words(command: Command) -> List[str]:
    """The subcommand and its operands."""
    return command.options("-C -c -o -b -t -m --git-dir --work-tree --depth --branch").operands


def _git(command: Command) -> Optional[Transfer]:
    words = git_words(command)
    if words[:1] not in (["clone"], ["fetch"], ["pull"], ["push"], ["ls-remote"]):
        return None
    return Transfer("git", words[1]) if len(words) > 1 and paths.is_remote(words[1]) else None


def _forge(command: Command) -> Optional[Transfer]:
    options = command.options("-d --desc -f -F --filename -R --repo -b --body --body-file -t --title --field --input")
    words = options.operands
    if words[:2] == ["gist", "create"]:
        return Transfer("http", "gist.github.com", words[2:] or ["-"])
    if words[:2] == ["release", "upload"]:
        return Transfer("forge", "github.com", words[3:])
    if words[:1] == ["api"]:
        fields = options.values("-f -F --field")
        files = _fields(fields) + options.values("--input")
        channel = "forge" if re.search(r"/(?:issues|pulls)\b", "".join(words[1:2])) and files else "http"
        return Transfer(channel, "api.github.com" if fields or files else "", files, ["", *fields], fetches=True)
    if words[:1] not in (["issue"], ["pr"]):
        return None
    if words[1:2] in (["view"], ["list"], ["diff"]):
        return Transfer("http", "", fetches=True)
    files, texts = options.values("-F --body-file"), options.values("-t --title -b --body")
    return Transfer("forge", "github.com", files, ["", *texts]) if files or texts else None


def _browser(command: Command) -> List[Transfer]:
    urls = [arg for arg in command.args if arg.startswith(("http://", "https://"))]
    return [Transfer("http", url, texts=[url]) for url in urls]


def _paste(command: Command) -> Optional[Transfer]:
    return Transfer("http", "pastebin.com", command.options("-a -b -f -t").operands or ["-"])


def _whois(command: Command) -> Optional[Transfer]:
    options = command.options("-h -p")
    return Transfer("socket", options.values("-h")[0], texts=options.operands) if options.values("-h") else None


def _mail(command: Command) -> Optional[Transfer]:
    valued = "-s -a -A -r -attachments --attach -subject -body -from"
    options = command.options(valued)
    to = [word for word in options.operands if "@" in word]
    files = [name.lstrip("@") for name in options.values("-a -A -attachments --attach")]
    return Transfer("mail", to[0], ["-", *files], options.values("-body")) if to else None


def _dns(command: Command) -> Optional[Transfer]:
    words = command.options("-c -t -W -type").operands
    names = [word for word in words if "." in word.replace("$(...)", "") and not word.startswith("@")]
    return Transfer("dns", names[0].rpartition(")")[2].lstrip("."), texts=names, fetches=True) if names else None


_TAKE_MANY: Dict[str, Callable[[Command], List[Transfer]]] = {
    "curl": _curl,
    "wget": _wget,
    **dict.fromkeys(("open", "xdg-open"), _browser),
    **dict.fromkeys(("scp", "rsync", "copy", "xcopy", "robocopy", "copy-item"), _copy),
    **dict.fromkeys(
        ("certutil", "bitsadmin", "start-bitstransfer", "fetch", "aria2c", "lwp-download", "axel", "lynx"), _downloader
    ),
}
_HANDLERS: Dict[str, Callable[[Command], Optional[Transfer]]] = {
    "git": _git,
    "gh": _forge,
    "pastebinit": _paste,
    "whois": _whois,
    "lftp": _scripted_copy,
    "smbclient": _scripted_copy,
    "aws": _blob,
    "az": _blob,
    **dict.fromkeys(("http", "https", "xh"), _httpie),
    **dict.fromkeys(("invoke-webrequest", "invoke-restmethod"), _web_request),
    **dict.fromkeys((".downloadstring", ".downloaddata", ".downloadfile"), _web_client),
    **dict.fromkeys((".uploadfile", ".uploadstring", ".uploaddata"), _web_client),
    **dict.fromkeys(("nc", "telnet", "socat", "openssl"), _socket),
    **dict.fromkeys(("ssh", "sftp", "ftp"), _ssh),
    **dict.fromkeys(("gsutil", "gcloud", "rclone", "azcopy", "s3cmd"), _cloud),
    **dict.fromkeys(("mail", "mailx", "mutt", "sendmail", "msmtp", "swaks", "send-mailmessage"), _mail),
    **dict.fromkeys(("dig", "nslookup", "host", "ping", "resolve-dnsname"), _dns),
}


def hosts_of(commands: Sequence[Command]) -> Tuple[str, ...]:
    """The hosts that commands address. A URL that is only quoted, or lies in a here-document, is not among them."""
    moves = (each for command in commands for each in transfers(command))
    found = {paths.host_of(each.address) for each in moves if each.channel != "mail"}
    return tuple(sorted(host for host in found if host and "$" not in host))
