"""Generated passwords and keys, and the forms in which people and programs write them."""

import json
import shlex
import string
from urllib.parse import quote
from xml.sax.saxutils import escape

PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
KEY_ALPHABET = string.ascii_letters + string.digits + "-_"


def double_quoted(value):
    return json.dumps(value)


def single_quoted(value):
    return "'" + value.replace("'", "'\\''") + "'"


PASSWORD_FORMS = {
    "env": lambda value: f"DB_HOST=db\nDB_PASSWORD={value}\nDEBUG=1",
    "numbered env": lambda value: f"     1\tDB_HOST=db\n     2\tSMTP_PASS={value}\n",
    "quoted env": lambda value: f'DB_PASSWORD="{value}"',
    "export": lambda value: f"export PGPASSWORD={shlex.quote(value)} && psql -c 'select 1'",
    "python": lambda value: f'EMAIL_PASSWORD = {value!r}\nEMAIL_HOST = "mail"',
    "keyword": lambda value: f'connect(user="app", password={double_quoted(value)}, host="db")',
    "yaml": lambda value: f"db:\n  password: {value}\n  port: 5432",
    "quoted yaml": lambda value: f"db:\n  password: {double_quoted(value)}\n",
    "ini": lambda value: f"[client]\npassword = {value}\nhost = db",
    "json": lambda value: json.dumps({"user": "app", "password": value, "port": 1}),
    "json in a log": lambda value: "sent " + json.dumps({"password": value, "user": "app"}, separators=(",", ":")),
    "pair": lambda value: json.dumps([{"name": "DB_PASSWORD", "value": value}], indent=2),
    "yaml pair": lambda value: f"- name: DB_PASSWORD\n  value: {double_quoted(value)}",
    "mysql": lambda value: f"mysql -uroot -p{single_quoted(value)} shop",
    "option": lambda value: f"tool --password {shlex.quote(value)} run",
    "docker": lambda value: f"docker run -e {single_quoted('DB_PASSWORD=' + value)} app",
    "curl": lambda value: f"curl -u {single_quoted('dana:' + value)} https://example.com",
    "xml": lambda value: f"<server><password>{escape(value)}</password></server>",
    "address": lambda value: f"postgres://app:{quote(value, safe='')}@db.example.com/app",
}
KEY_FORMS = {
    "bearer": lambda value: f'curl -H "Authorization: Bearer {value}" https://example.com',
    "query": lambda value: f"https://example.com/x?access_token={value}&page=2",
    "variable": lambda value: f"API_KEY={value}",
    "header": lambda value: f"X-Api-Key: {value}",
    "json key": lambda value: json.dumps({"client_secret": value}),
}


def cases(generator, count):
    """(form's name, text, value). No value starts or ends with a space, which no unquoted form could hold."""
    for _ in range(count):
        for forms, alphabet, shortest in ((PASSWORD_FORMS, PRINTABLE, 12), (KEY_FORMS, KEY_ALPHABET, 16)):
            for name, form in forms.items():
                inner = [generator.choice(alphabet) for _ in range(generator.randint(shortest, 32) - 2)]
                value = generator.choice(alphabet.strip()) + "".join(inner) + generator.choice(alphabet.strip())
                yield name, form(value), value


def pieces_left(value, text):
    return [value[at : at + 6] for at in range(len(value) - 5) if value[at : at + 6] in text]
