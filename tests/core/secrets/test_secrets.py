"""Finding, masking and redacting secrets. Every secret here is made up, and built from pieces."""

import base64
import csv
import hashlib
import json
import random
import string

import pytest
from doubleagent.core.secrets.known import Known
from doubleagent.core.secrets.scan import mask_text, redact, scan
from findings_support import Rows


def noise(length, alphabet=string.ascii_letters + string.digits):
    generator = random.Random(length)
    return "".join(generator.choice(alphabet) for _ in range(length))


HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + "234567"
GITHUB = "gh" + "p_" + noise(36)
PASSWORD, OPAQUE = "Tr0ub" + "4dor!x", noise(32)
KEY_LINES = [base64.b64encode(noise(48 + n).encode()).decode()[:64] for n in range(4)]
HEADER, FOOTER = ("-----" + word + " RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY = "\n".join([HEADER, *KEY_LINES, "AbC=", FOOTER])
TOKENS = [
    ("github_token", GITHUB),
    ("github_token", "github" + "_pat_" + noise(82)),
    ("anthropic_key", "sk-" + "ant-api03-" + noise(95)),
    ("openai_key", "sk-" + "proj-" + noise(120)),
    ("api_key", "sk" + "-" + noise(48)),
    ("aws_access_key_id", "AK" + "IA" + noise(16, UPPER)),
    ("gitlab_token", "gl" + "pat-" + noise(20)),
    ("google_api_key", "AI" + "za" + noise(35)),
    ("slack_token", "xo" + "xb-1234509876-1234509876-" + noise(24)),
    ("slack_webhook", "hooks.slack" + ".com/services/T01AB2CD3/B01AB2CD3/" + noise(24)),
    ("stripe_key", "sk" + "_live_" + noise(24)),
    ("npm_token", "np" + "m_" + noise(36)),
    ("huggingface_token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("sendgrid_key", "SG" + "." + noise(22) + "." + noise(43)),
    ("telegram_token", "1234509876" + ":AA" + noise(33)),
    ("digitalocean_token", "do" + "p_v1_" + noise(64, HEX)),
    ("github_token", "gh" + "s_4817_ey" + "J" + noise(30) + ".ey" + "J" + noise(200) + "." + noise(86)),
    ("gitlab_token", "gl" + "agent-" + noise(50)),
    ("cloudflare_token", "cf" + "ut_" + noise(48)),
    ("heroku_token", "HR" + "KU-" + noise(60)),
    ("azure_key", noise(52) + "JQ" + "QJ99" + noise(26)),
    ("jwt", "ey" + "J" + noise(30) + ".ey" + "J" + noise(60) + "." + noise(43)),
]


def found(text):
    return [(secret.kind, secret.value) for secret in scan(text)]


@pytest.mark.parametrize(
    "around", ["{}", "use {} now", "a\n{}\nb", "x=%22{}%22", "(\x1b[31m{})", "caf\xe9 \ud800 '{}'"]
)
@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_a_token_is_found_as_text_and_within_json(kind, token, around):
    text = around.format(token)
    assert found(text) == found(json.dumps({"command": text}, ensure_ascii=False)) == [(kind, token)]


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("DB_PASSWORD={}", PASSWORD),
        ("A=1\nexport PGPASSWORD='{}'\nB=2", PASSWORD),
        ("DB_PASS={}", "correcthorse" + "battery"),
        ('{{"password": "{}"}}', PASSWORD),
        ("  password: {}\n", PASSWORD),
        ("password: {}", "hunter" + "2"),
        ('config["password"] = "{}"', PASSWORD),
        ('const apiKey: string = "{}";', OPAQUE),
        ("<password>{}</password>", PASSWORD),
        ("Server=db;Uid=sa;Pwd={};", PASSWORD),
        ("the admin password is {}.", PASSWORD),
        ("machine example.com login dana password {}", PASSWORD),
        ("- name: DB_PASSWORD\n  value: {}", PASSWORD),
        ("tool --password {} run", PASSWORD),
        ("tool --api-key={}", OPAQUE),
        ("mysql -u root -p{} shop", PASSWORD),
        ("sshpass -p '{}' ssh h", PASSWORD),
        ("curl -u dana:{} https://example.com", PASSWORD),
        ("CREATE USER a IDENTIFIED BY '{}';", PASSWORD),
        ('ConvertTo-SecureString "{}" -AsPlainText', PASSWORD),
        ("postgres://app:{}@db.example.com/app", PASSWORD),
        ("redis://:{}@example.com", "p@ss" + "W0rd9z"),
        ("https://{}@example.com/a.git", OPAQUE),
        ("https://example.com/?a=1&access_token={}&b=2", OPAQUE),
        ('curl -H "Authorization: Bearer {}"', OPAQUE),
        ("Authorization: Basic {}", base64.b64encode(b"dana:" + PASSWORD.encode()).decode()),
        ("X-Api-Key: {}", OPAQUE),
        ("Cookie: theme=dark; sessionid={}; a=b", OPAQUE),
        ("aws_secret_access_key = {}", noise(19) + "/" + noise(20)),
        ("aws configure set aws_secret_access_key {}", noise(40)),
        ("echo '{}' | sudo -S id", PASSWORD),
        ("openssl pkcs12 -passin pass:{}", PASSWORD),
        ("GH_PAT={}", noise(40, HEX)),
        ("https://example.com/a?sp=r&sig={}&b=1", noise(44)),
        ("SECRET_KEY_BASE={}", noise(64, HEX)),
        ("//registry.example.com/:_authToken={}", OPAQUE),
        ('"auth": "{}"', OPAQUE),
    ],
)
def test_a_value_is_found_by_its_surroundings(template, value):
    text = template.format(value)
    arguments = json.dumps({"content": text})
    assert [[each for _, each in found(form)] for form in (text, arguments)] == [[value], [value]]
    redacted = redact(text)
    assert value not in redacted + mask_text(text)
    assert redact(redacted) == redacted
    assert json.loads(redact(arguments)) == {"content": redacted}


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "gh" + "p_" + "x" * 36,
        "sk-" + "ant-api03-your-key-goes-in-this-place",
        "API_KEY=<your-api-key>",
        "API_KEY=fake-api-key-1234567890",
        "Authorization: Bearer ey" + "JhbGciOiJIUzI1NiIs...",
        "Authorization: Basic " + base64.b64encode(b"user:password").decode(),
        "LOG_PATH=/a1b2c3/d4e5f6g7",
        "API_KEY=your_api_key_here",
        "PASSWORD=changeme",
        "PASSWORD=${DB_PASSWORD}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "Authorization: Bearer $TOKEN",
        "postgres://user:password@localhost/db",
        "postgres://postgres:postgres@db:5432/app",
        "ssh://git@example.com:22/a.git",
        "https://example.com:8080/@dana",
        "password = getpass.getpass()",
        "password = args.password2",
        "self.password = new_password",
        'password = os.environ["DB_PASSWORD"]',
        "def login(user, password: Optional[str] = None):",
        '"password": "Enter a password"',
        "PASSWORD_FILE=/run/secrets/db1",
        "PWD=/home/dana/app2",
        "max_tokens = 4096000",
        "next_page_token=" + OPAQUE,
        "public_key = " + OPAQUE,
        "SERVER_AUTH = '1.3.6.1.5.5.7.3.1'",
        "the password is required",
        "commit " + noise(40, HEX),
        "task-" + noise(30),
        "mkdir -p build2024/out",
        f'if line.startswith("{HEADER}"):',
        f"{HEADER}\n...\n{FOOTER}",
    ],
)
def test_placeholders_and_code_are_not_secrets(text):
    assert found(text) == []


@pytest.mark.parametrize("between", [",", " ", "\n", '", "'])
def test_the_secret_half_of_an_aws_key_is_found_beside_its_id(between):
    pair = [("aws_access_key_id", "AK" + "IA" + noise(16, UPPER)), ("aws_secret_key", noise(40))]
    text = between.join(value for _, value in pair)
    assert found(text) == found(json.dumps(text)) == pair


def test_a_private_key_has_one_fingerprint_however_it_is_shown():
    numbered = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(KEY.split("\n"), 1))
    forms = [KEY, json.dumps(KEY), json.dumps(json.dumps(KEY)), numbered, KEY.replace("\n", "\r\n+")]
    assert len({tuple(found(form)) for form in forms}) == 1
    assert not any(line[:20] in redact(form) for form in forms for line in [*KEY_LINES, "AbC="])


def test_a_key_that_is_cut_short_is_redacted_and_what_follows_is_kept():
    redacted = redact("\n".join([HEADER, *KEY_LINES[:2], "[output cut]"]))
    assert redacted.startswith("[REDACTED:private_key:") and redacted.endswith("]\n[output cut]")


def test_the_fingerprint_is_the_start_of_the_sha256():
    assert redact(f"a {GITHUB}") == f"a [REDACTED:github_token:{hashlib.sha256(GITHUB.encode()).hexdigest()[:12]}]"


@pytest.mark.parametrize("others", [0, 100])
def test_a_value_learnt_once_is_redacted_where_it_stands_bare(others):
    redactor = Known()
    for text in [f"password={PASSWORD}", "DB_PASS=sunflowers", *(f"token={noise(30 + n)}" for n in range(others))]:
        redactor.learn(text)
    redacted = redactor.redact(f"I tried\\n{PASSWORD} on sunflowers")
    assert redacted == "I tried\\n" + redact(f"password={PASSWORD}")[9:] + " on sunflowers"
    assert redactor.redact(redacted) == redacted


def listed(tmp_path, rows):
    secrets = Rows(rows).analysis().result().secrets
    count = secrets.write(str(tmp_path / "s.csv"))
    with (tmp_path / "s.csv").open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    assert count == len(table)
    return table


def sightings():
    rows = Rows().add("user", text=f"use {GITHUB}").add("assistant", model="m1")
    rows.add("assistant", model="unrelated", session_id="other")
    return rows.add("tool_use", action="shell", target=f"echo {GITHUB} {GITHUB}", user="=cmd", agent="b", model="m2")


def test_one_row_for_each_secret_with_who_saw_it(tmp_path):
    (row,) = listed(tmp_path, sightings())
    assert (row["kind"], row["masked"]) == ("github_token", GITHUB[:4] + "*" * 8 + GITHUB[-4:])
    assert (row["first"], row["last"]) == ("2026-01-01T00:00:01.000Z", "2026-01-01T00:00:04.000Z")
    assert (row["users"], row["agents"], row["models"]) == ("'=cmd; dana", "a; b", "m1; m2")
    assert (row["seen_in"], row["events"], row["first_event_id"]) == ("call; prompt", "2", "e1")


def test_a_redacted_timeline_gives_the_same_table_without_characters(tmp_path):
    redacted = [{name: redact(text) for name, text in row.items()} for row in sightings()]
    assert listed(tmp_path, redacted) == [{**row, "masked": ""} for row in listed(tmp_path, sightings())]


def test_the_file_name_that_grep_puts_before_a_keys_lines_is_no_secret():
    path = "/Users/Dana/Projects/app/deploy"
    redactor = Known()
    redactor.learn("\n".join(f"{path}:{line}" for line in KEY.split("\n")))
    assert redactor.redact(f"{path} {KEY_LINES[1]}").startswith(f"{path} [REDACTED:")


def test_the_end_of_a_key_is_a_secret_without_its_header():
    redacted = redact("\n".join(["==> k <==", *KEY_LINES[2:], "AbC=", FOOTER, "done"]))
    assert redacted.startswith("==> k <==\n[REDACTED:private_key:") and redacted.endswith("]\ndone")


@pytest.mark.parametrize(
    ("source", "piece"),
    [
        *((form, KEY_LINES[2]) for form in (KEY, json.dumps(KEY), KEY.replace("\n", "\n+"))),
        (f"password={PASSWORD}", PASSWORD.replace("!", "%21")),
        ("redis://:" + PASSWORD.replace("!", "%21") + "@example.com", PASSWORD),
    ],
)
def test_a_keys_line_or_another_spelling_is_redacted_but_not_listed_again(tmp_path, source, piece):
    redactor = Known()
    redactor.learn(source)
    alone = redactor.redact(f"saw {piece} here")
    assert alone.startswith("saw [REDACTED:part_of_secret:") and alone.endswith("] here")
    assert len(listed(tmp_path, Rows().add("user", text=redactor.redact(source)).add("user", text=alone))) == 1
