"""Secrets that their shape alone gives away: providers' tokens and private keys."""

import functools
import re
import string
from typing import Iterator, List, Match, NamedTuple, Optional, Pattern


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    value: str  # what is fingerprinted


# `@` stands for a letter or digit, and `~` for those, `_` or `-`. The first shape that fits names the kind.
_SHAPES = (
    ("anthropic_key", r"sk-ant-~{20,400}"),
    ("openrouter_key", r"sk-or-v1-@{32,128}"),
    ("openai_key", r"sk-(?:proj|svcacct|admin|None)-~{20,400}|sk-@{20}T3BlbkFJ@{20}"),
    ("api_key", r"c?sk-(?:[a-z]{2,8}-)?@{20,200}|sk_[0-9a-f]{48}\b|sk-lf-[0-9a-f-]{36}"),
    ("aws_access_key_id", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9+])"),
    ("aws_bedrock_key", r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{100,4000}={0,2}"),
    ("github_token", r"ghs_\d{1,12}_eyJ[\w.-]{30,2048}~|gh[pousr]_@{30,255}|github_pat_\w{40,255}"),
    ("gitlab_token", r"gl(?:pat|dt|rtr?|ptt|cbt|oas|soat|ft|imt|agent|wt|ffct)-~{20,300}(?:\.@{2}\.@{9})?"),
    ("google_api_key", r"AIza~{35}|AQ\.Ab8~{40,80}"),
    ("google_oauth_secret", r"GOCSPX-~{24,40}"),
    ("google_oauth_token", r"ya29\.(?:[a-z]\.)?~{30,2048}|1//0~{40,200}"),
    ("azure_client_secret", r"[\w.]{3}\dQ\x7e[\w.\x7e-]{31,34}"),
    ("azure_key", r"@{52}JQQJ9[9DH]@{26,30}\b|[A-Za-z0-9+/]{76}\+ASt[A-Za-z0-9+/]{6}=="),
    ("cloudflare_token", r"cf(?:k|ut|at)_@{40,64}"),
    ("vercel_token", r"vc[piark]_@{50,64}"),
    ("heroku_token", r"HRKU-~{36,64}"),
    ("fly_token", r"fm2_[A-Za-z0-9+/]{100,4000}={0,2}"),
    ("circleci_token", r"CCIP(?:AT|RJ)_@{20,24}_[0-9a-f]{40}"),
    ("artifactory_token", r"AKCp@{69}\b|cmVmdGtu@{56}\b"),
    ("sonar_token", r"sq[apu]_[0-9a-f]{40}"),
    ("airtable_token", r"pat@{14}\.[0-9a-f]{64}"),
    ("slack_token", r"(?:xox[abcdeoprs]|xwfp)-~{20,300}|xapp-\d-~{20,200}"),
    ("slack_webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{30,120}"),
    ("discord_webhook", r"discord(?:app)?\.com/api/webhooks/\d{15,22}/~{40,100}"),
    ("discord_token", r"[MNO]@{23,27}\.~{6}\.~{27,40}"),
    ("telegram_token", r"\d{8,11}:AA~{32,34}"),
    ("stripe_key", r"[sr]k_(?:live|test)_@{20,250}|whsec_@{24,100}"),
    ("npm_token", r"npm_@{36,60}"),
    ("pypi_token", r"pypi-AgE~{40,1000}"),
    ("rubygems_key", r"rubygems_[0-9a-f]{48}"),
    ("nuget_key", r"oy2[a-z0-9]{43}\b"),
    ("docker_token", r"dckr_[po]at_~{24,64}"),
    ("huggingface_token", r"hf_@{34,40}\b"),
    ("groq_key", r"gsk_@{40,64}"),
    ("xai_key", r"xai-@{40,120}"),
    ("perplexity_key", r"pplx-@{40,64}"),
    ("replicate_token", r"r8_@{35,40}\b"),
    ("nvidia_key", r"nvapi-~{40,100}"),
    ("langsmith_key", r"lsv2_(?:pt|sk)_\w{32,64}"),
    ("tavily_key", r"tvly-~{24,64}"),
    ("pinecone_key", r"pcsk_\w{40,100}"),
    ("sendgrid_key", r"SG\.~{20,24}\.~{40,50}"),
    ("mailgun_key", r"key-[0-9a-f]{32}\b"),
    ("mailchimp_key", r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("twilio_key", r"SK[0-9a-f]{32}\b"),
    ("shopify_token", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("square_token", r"sq0(?:atp|csp)-~{22,50}"),
    ("digitalocean_token", r"do[opr]_v1_[0-9a-f]{64}"),
    ("databricks_token", r"dapi[0-9a-f]{32}\b"),
    ("vault_token", r"hv[sbr]\.~{24,400}"),
    ("terraform_token", r"@{14}\.atlasv1\.~{40,100}"),
    ("doppler_token", r"dp\.(?:pt|st|sa|ct|said|scim|audit)\.(?:~{2,35}\.)?@{40,44}"),
    ("pulumi_token", r"pul-[0-9a-f]{40}"),
    ("tailscale_key", r"tskey-[a-z]{3,8}-~{20,100}"),
    ("supabase_key", r"sbp_[0-9a-f]{40}|sb_secret_~{24,64}"),
    ("netlify_token", r"nfp_@{36,40}"),
    ("planetscale_token", r"pscale_(?:tkn|pw|oauth)_~{32,64}"),
    ("grafana_token", r"glsa_\w{32,48}|glc_[A-Za-z0-9+/]{32,400}={0,2}"),
    ("sentry_token", r"sntry[su]_[\w+/=]{40,400}"),
    ("newrelic_key", r"NRAK-[A-Z0-9]{27}"),
    ("postman_key", r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}"),
    ("atlassian_token", r"ATATT3[\w=-]{100,300}"),
    ("linear_key", r"lin_api_@{40}"),
    ("notion_token", r"ntn_@{40,50}|secret_@{43}\b"),
    ("figma_token", r"figd_~{40,60}"),
    ("onepassword_token", r"ops_eyJ[\w+/=-]{100,2048}"),
    ("age_key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("private_key", r"LS0tLS1CRUdJTiB(?:SU0EgUFJJ|FQyBQUkl|QUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/]{60,16000}={0,2}"),
    ("jwt", r"(?<![_-])eyJ~{8,2048}\.eyJ~{4,16000}\.~{16,2048}"),
)
# A token starts a word, or follows an escape that is written with letters: \n, %3D, \u003d, a colour code,
# or the `bot` of Telegram's addresses.
_WORD_START = (
    r"(?:(?<![A-Za-z0-9])|(?<=bot)(?=\d)|(?<=\\[nrt])"
    r"|(?<=%[0-9A-F]{2})|(?<=\\u00\w\w)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
)
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_TOKEN_OR_SPACE = bytes(ord("a") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_LONG_RUN = b"a" * 20  # every shape holds one
_LONGEST_LEAD = 100  # how far before its long run a shape may start
_PLAIN_NAME = re.compile(rb"[_-]{0,80}(?:[A-Z]?[a-z]{2,16}(?![a-z])[_-]{0,2}|[A-Z]{1,16}(?:_|\Z)){0,12}")
_CHUNK_END = re.compile(rb"[\s\"',]|\Z")
_PLACEHOLDER = re.compile(
    r"EXAMPLE|[Ee]xample|PLACEHOLDER|[Pp]laceholder|REDACTED|redacted|xxxxx|XXXXX"
    r"|(?<![A-Za-z0-9])(?:[Yy]our|YOUR|[Rr]eplace|REPLACE|insert|INSERT|[Dd]ummy|DUMMY|sample|SAMPLE|fake|FAKE)(?![a-z0-9])"
    r"|[_-](?:here|HERE)$|\*\*\*|\.\.\.|\u2026"
    r"|^\D*(?:CHANGE_?ME|[Cc]hange[_-]?[Mm]e)"  # after a number, it is part of a value that someone chose
    r"|\.eyJzdWIiOiIxMjM0NTY3ODkwIi"  # the claims of the JWT that every tutorial prints
    r"|_16C7e42F292c|_test_4eC39HqL|:AAHdqTcvCH1v|^Eby8vdM02xNO"  # samples of GitHub, Stripe, Telegram and Azurite
    r"|^dXNlcj(?:pwYXNz|pwYXNzd29yZA==)$|^dXNlcm5hbWU6cGFzc3dvcmQ=$"  # user:password, in base64
)

_AWS_SECRET = re.compile(r"""(?:[\s,:;|/"'`]|\\[nt"]){1,12}?([A-Za-z0-9+/]{40})(?![\w+/=])""")
_KEY_HEADER = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}")
_KEY_FOOTER = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40}")
_KEY_LINE_REST = re.compile(r"(?:[A-Za-z0-9+/=]|\\/){0,16000}")
_WHOLE_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{40,16000}")
_LINE_OF_BLOCK = re.compile(r"[A-Za-z0-9+/]{16,16000}")
_ESCAPED_BREAK = re.compile(r"\\[nrt]")
_LONGEST_KEY = 16000
_FIRST_GAP, _LINE_GAP, _LAST_GAP = 200, 64, 160  # room for headers, indentation, line numbers and escapes


def is_placeholder(value: str) -> bool:
    return len(set(value[-16:])) < 3 or bool(_PLACEHOLDER.search(value))


@functools.lru_cache(maxsize=None)
def _shapes() -> Pattern[str]:
    groups = "|".join(f"(?:{shape})()" for _, shape in _SHAPES)
    return re.compile(f"{_WORD_START}(?:{groups})".replace("@", "[A-Za-z0-9]").replace("~", r"[\w-]"), re.ASCII)


def tokens(text: str, data: bytes) -> Iterator[Secret]:
    """Providers' tokens. `data` is the text with one byte for each character.

    The shapes are tried only around long unbroken runs, which source code and prose seldom hold.
    """
    runs = data.translate(_TOKEN_OR_SPACE)
    done = 0
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = runs.find(b" ", start)
        end = len(runs) if end < 0 else end
        name = _PLAIN_NAME.match(data, start, end)
        if not name or name.end() != end:
            floor = max(done, start - _LONGEST_LEAD)
            chunk_end = _CHUNK_END.search(data, end)
            done = end = chunk_end.start() if chunk_end else end
            for match in _shapes().finditer(text, max(floor, data.rfind(b" ", floor, start)), end):
                if not is_placeholder(match.group()):
                    kind = _SHAPES[(match.lastindex or 1) - 1][0]
                    yield Secret(match.start(), match.end(), kind, match.group())
                    yield from _aws_secret_after(text, match.end()) if kind == "aws_access_key_id" else ()
        start = runs.find(_LONG_RUN, end)


def _aws_secret_after(text: str, at: int) -> Iterator[Secret]:
    """The secret half has no shape of its own, but follows its id in a pasted pair, a table or the console's CSV."""
    match = _AWS_SECRET.match(text, at)
    if match and not is_placeholder(match.group(1)) and not match.group(1).islower():
        yield Secret(match.start(1), match.end(1), "aws_secret_key", match.group(1))


def key_lines(block: str) -> List[str]:
    """The base64 lines of a key block, without what a diff or grep puts before each."""
    lines = _LINE_OF_BLOCK.findall(_ESCAPED_BREAK.sub("\n", block))
    # Base64 has many capitals and few slashes, unlike a path.
    return [line.lstrip("+") for line in lines if sum(map(str.isupper, line)) * 6 > len(line) > line.count("/") * 8]


def private_keys(text: str) -> Iterator[Secret]:
    """Key blocks, whole or cut short at either end, however their lines are numbered, indented or escaped."""
    keys = list(_from_headers(text))
    ends, done = {key.end for key in keys}, 0
    for footer in _KEY_FOOTER.finditer(text):
        tail = None if footer.end() in ends else _up_to_footer(text, done, footer)
        keys += [tail] if tail else []
        done = footer.end()
    return iter(keys)


def _up_to_footer(text: str, floor: int, footer: Match[str]) -> Optional[Secret]:
    """A key block whose start is missing, as `tail` shows one."""
    start, gap = footer.start(), _LAST_GAP
    lines: List[str] = []
    for line in reversed(list(_WHOLE_KEY_LINE.finditer(text, max(floor, start - _LONGEST_KEY), start))):
        if start - line.end() > gap:
            break
        lines.append(line.group())
        start, gap = line.start(), _LINE_GAP
    body = _body(lines[::-1])
    return Secret(start, footer.end(), "private_key", body) if len(set(body)) > 16 else None


def _body(lines: List[str]) -> str:
    return "".join(lines).replace("+", "").replace("\\", "")  # a diff puts + before each line


def _from_headers(text: str) -> Iterator[Secret]:
    done = 0
    for header in _KEY_HEADER.finditer(text):
        if header.start() < done:
            continue
        lines, end = [], header.end()
        line = _KEY_LINE.search(text, end, end + _FIRST_GAP + 40)
        while line and "--" not in text[end : line.start()]:
            rest = _KEY_LINE_REST.match(text, line.end())
            end = rest.end() if rest else line.end()
            lines.append(text[line.start() : end])
            line = _KEY_LINE.search(text, end, end + _LINE_GAP + 40)
        body = _body(lines)
        if len(set(body)) > 3:
            footer = _KEY_FOOTER.search(text, end, end + _LAST_GAP)
            done = footer.end() if footer else end
            yield Secret(header.start(), done, "private_key", body)
