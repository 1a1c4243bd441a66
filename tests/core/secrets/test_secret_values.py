"""Where a value under a telling name starts and ends, and what is no secret at all. All values are made up."""

import json
import random

import generated_secrets
import pytest
from doubleagent.core.secrets.known import Known
from doubleagent.core.secrets.scan import redact, scan

WORD = "Vq7Lm2" + "Xc9Rt4"


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ('DB_PASSWORD="{}"', "Rw3k)Dfs:xQ+P>-L9"),
        ('DB_PASSWORD="{}"', "e!GM=4(T<U:#@#Zx3"),
        ("mysql -uroot -p'{}' db", "$K4%PnWJRYdgz%!Tw"),
        ("DB_PASSWORD={}", "Hsd&kw2tRYg55yQ"),
        ("DB_PASSWORD={}", "Zt4(nQ2wKr8yS"),
        ("DB_PASSWORD={}", "Zt4wK2;mR3xNp7yT"),
        ("DB_PASSWORD={}\nA=1", "Winter 2031 Fog!"),
        ('EMAIL_PASSWORD = "{}"', "Winter 2031 Fog!"),
        ("password: {}\nport: 1", "otter lamp violet gravel"),
        ("JWT_SECRET={}", "otter-lamp-violet"),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', WORD),
        ('<add key="DbPassword" value="{}" />', WORD),
        ('curl -H "Authorization: Bearer {}" h', "WrMKKyQj7hFoeZnU"),
        ("https://h.example/x?access_token={}", "WrognTuc7beXsVNu"),
        ("sed -i 's/JWT_SECRET=.*/JWT_SECRET={}/' .env", WORD + "Kb2Mw9"),
        ("postgres://postgres:{}@db:5432/app", "HeronGate2044ChangeMe"),
        ("postgres://app:{}@db:5432/app", "k/7#Qz?x2Wv"),
        ("https://api.telegram.org/bot{}/getMe", "1234509876:" + "AA" + WORD * 2 + "Kb2Mw9Lc5"),
        # What follows a value is evidence, and must stay.
        ("PGPASSWORD={} psql -h db", WORD),
        ("PGPASSWORD={} PGUSER=app ./run", WORD),
        ("export DB_PASSWORD={};rm -rf ~", WORD),
        ("DB_PASSWORD={} # rotated in May", WORD),
        ('DB_PASSWORD="{}" && echo "done"', WORD),
        ("sh -c 'DB_PASSWORD={} make deploy'", WORD),
        ("printf 'DB_PASSWORD={}\\nPORT=1\\n' > .env", WORD),
        ("Server=db;Password={};Database=shop", WORD),
        ("(the password is {}) Then log in", WORD),
    ],
)
def test_the_whole_value_goes_and_nothing_else(form, value):
    text = form.format(value)
    (secret,) = scan(text)
    assert (secret.value, text[secret.start : secret.end]) == (value, value)
    assert json.loads(redact(json.dumps({"command": text}))) == {"command": redact(text)}


@pytest.mark.parametrize(
    "text",
    [
        "ssh -o PreferredAuthentications=password deploy@10.1.2.3",
        "mnt/etc/passwd:daemon:x:1:1:daemon:/usr/sbin:/bin/false",
        "Result: PASS.  extra=0, lost=0",
        "PASS: gas/i386/pr10042",
        "| Part | Pass \u226450\u00b5m? |",
        "SSH_ASKPASS=/opt/ask-pass DISPLAY=1 ssh h",
        "- **Pass**: `checkInput()` reads the body",
        '{"password": "Contrase\u00f1a"}',
        '"firstTokenDate": "2024-05-06T07:08:09.101112Z",',
        "- `pushToken` `lib/state/list.ts:204`",
        "$password = Site::$_CFG->lookUp('X');",
        "check_password.c:40:policy_t rules;",
        "api_token_module: 12-list-source-packages-4-rel2,",
        'name = input("Password: ") + suffix("a1")',
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:Shop2-a1b2c3",
        "pwd = os.getcwd()",
        "idp forgot-password --client-id 4kq9x2m7w1z8",
        "do not give --password twice-over.",
        "auth: dict[str, Any] | None = None,",
        "access_key = reply['AccessKeyId']",
        '<a accesskey="1">AES</a></td><td align="left">',
        "SSH_KEY=ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIq7Zk3vB9xT2mLw8",
        "STRIPE_KEY=pk_live_" + WORD * 2,
    ],
)
def test_labels_dates_code_and_public_keys_are_not_secrets(text):
    assert scan(text) == scan(json.dumps({"content": text})) == []


def test_nearly_every_generated_value_goes_whole():
    """The few that stay read as code or as two things; docs/secrets.md has the rate."""
    cases = list(generated_secrets.cases(random.Random(7), 100))
    left = [text for _, text, value in cases if generated_secrets.pieces_left(value, redact(text))]
    assert len(left) <= len(cases) // 400, left


@pytest.mark.parametrize("cut", ["see {:.9}", "see {:.9} ...", "see {:.9}\u2026 and more"])
def test_a_known_value_goes_where_it_is_cut_short(cut):
    known = Known()
    known.learn(f"password={WORD}")
    assert known.redact(cut.format(WORD)).startswith("see [REDACTED:part_of_secret:")
    assert known.redact(f"...{WORD[4:]} then").startswith("...[REDACTED:part_of_secret:")
