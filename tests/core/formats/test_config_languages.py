"""The JSON5, TOML and YAML readers."""

import json
import random
import re
import sys

import pytest
from doubleagent.core.formats import json5, toml, yaml
from fuzz_kit import rounds

JSON5 = """\ufeff// settings\r
{unquoted: 'it\\'s', /* a
 comment */ "url": "http://x/*y*/", $n: [+1, .5, 0x1F, 2e3, -Infinity, null, true,], joined: "a\\
b\\u00e9\\ud83d\\ude00\\q",}"""
JSON5_VALUE = {"unquoted": "it's", "url": "http://x/*y*/", "$n": [1, 0.5, 31, 2000.0, float("-inf"), None, True]}
JSON5_VALUE["joined"] = "abé\U0001f600q"

TOML = """# settings
model = "big\\tone" # why
a.b = 1_000
[projects.'C:\\work']
trust = true
[mcp."my server"]
args = ['-y', "x",
  # more
  0x1f, -1.5e3,]
env = { A = "1", B.c = [] }
[[hooks]]
run = \"\"\"
one \\
   two ""x\"\"\"\"
[hooks.on]
raw = '''a\\n'b'''
[[hooks]]
"""
TOML_VALUE = {
    "model": "big\tone",
    "a": {"b": 1000},
    "projects": {"C:\\work": {"trust": True}},
    "mcp": {"my server": {"args": ["-y", "x", 31, -1500.0], "env": {"A": "1", "B": {"c": []}}}},
    "hooks": [{"run": 'one two ""x"', "on": {"raw": "a\\n'b"}}, {}],
}

YAML = """%YAML 1.2
--- # settings
base: &base
  model: big one  # why
  url: http://x:80/a#b
servers:
- name: 'it''s'
  <<: *base
  model: "small\\tone"
  args: [-y, "a, b", {k: v, 2: [~]},
    last: 1.5]
- - nested
  -
  - !!str 5
literal: |
  one
    two

folded: >-
  one
  two

  three
plain: goes
  on
? long key
: 0x1F
words: [off, yes, 2026-10-01, True, null]
empty:
...
"""
YAML_VALUE = {
    "base": {"model": "big one", "url": "http://x:80/a#b"},
    "servers": [
        {
            "name": "it's",
            "model": "small\tone",
            "url": "http://x:80/a#b",
            "args": ["-y", "a, b", {"k": "v", "2": [None]}, {"last": 1.5}],
        },
        ["nested", None, "5"],
    ],
    "literal": "one\n  two\n",
    "folded": "one two\nthree",
    "plain": "goes on",
    "long key": 31,
    "words": ["off", "yes", "2026-10-01", True, None],
    "empty": None,
}
SAMPLES = {"json5": (json5, JSON5, JSON5_VALUE), "toml": (toml, TOML, TOML_VALUE), "yaml": (yaml, YAML, YAML_VALUE)}


def edited(text, rng):
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", *"\n \t\"'\\[]{},:=.#-&*!|>?0_"]) + text[at + rng.randrange(3) :]
    return text[: rng.randrange(len(text))] if rng.random() < 0.2 else text


@pytest.mark.parametrize("language", SAMPLES)
def test_samples(language):
    module, text, value = SAMPLES[language]
    assert module.loads(text) == value
    assert module.loads(text.replace("\r", "").replace("\n", "\r\n")) == value


def test_empty_documents():
    assert (json5.loads("// nothing"), toml.loads("# nothing"), yaml.loads("---\n# nothing")) == (None, {}, None)


def test_toml_keeps_times_as_text_and_reads_version_1_1():
    text = 'at = 2026-10-01 09:30:00Z\nt = {\n a = "\\e\\x41", # why\n}'
    assert toml.loads(text) == {"at": "2026-10-01 09:30:00Z", "t": {"a": "\x1bA"}}


FAULTS = [
    (json5, '{\n"a": "open\n}', "line 2: a string is never closed"),
    (json5, "[1\n2]", "line 2: expected ',' or ']'"),
    (json5, "{} /*", "line 1: a comment is never closed"),
    (json5, "[" * 5000, "nested more than 100 deep"),
    (json5, "9" * 500_000, "more than 600 digits"),
    (toml, "a = 1\na = 2", "line 2: a key is defined twice"),
    (toml, "[a]\n[a]", "line 2: a table is defined twice"),
    (toml, 'a = "\\q"', "line 1: expected a valid escape"),
    (toml, "a = " + "[" * 5000, "nested more than 100 deep"),
    (toml, "a." * 5000 + "a = 1", "nested more than 100 deep"),
    (yaml, "a: 1\n b: 2", "line 2: "),
    (yaml, "a:\n\tb: 2", "line 2: a tab is used to indent"),
    (yaml, "a: 1\n---\nb: 2", "line 3: a second document"),
    (yaml, "a: *gone", "line 1: an alias names no earlier anchor"),
    (yaml, "- " * 5000, "nested more than 100 deep"),
    (yaml, "&a !t [" * 5000, "nested more than 100 deep"),
    (yaml, "- &0 x\n" + "".join(f"- &{n + 1} [*{n}]\n" for n in range(200)), "nested more than 100 deep"),
    (
        yaml,
        "- &0 x\n" + "".join(f"- &{n + 1} [*{n}, *{n}]\n" for n in range(60)),
        "aliases expand the document too far",
    ),
]


@pytest.mark.parametrize("module, text, message", FAULTS, ids=[f"{n}" for n in range(len(FAULTS))])
def test_faults_are_named(module, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        module.loads(text)


@pytest.mark.parametrize("seed", rounds(2))
@pytest.mark.parametrize("language", SAMPLES)
def test_edited_text_gives_a_value_or_names_a_line(language, seed):
    module, text, _ = SAMPLES[language]
    rng = random.Random(seed)
    for _ in range(300):
        try:
            json.dumps(module.loads(edited(text, rng)))
        except ValueError as error:
            assert re.match(r"line \d+: ", str(error))


def test_json_is_both_json5_and_yaml():
    for indent in (None, 1, "\t"):
        text = json.dumps(YAML_VALUE, indent=indent)
        assert json5.loads(text) == yaml.loads(text) == YAML_VALUE


if sys.version_info >= (3, 11):
    import tomllib

    @pytest.mark.parametrize("seed", rounds(2))
    def test_toml_agrees_with_tomllib(seed):
        rng, compared = random.Random(seed), 0
        for text in (edited(TOML, rng) for _ in range(1000)):
            try:
                expected = tomllib.loads(text)
            except tomllib.TOMLDecodeError:
                continue
            assert toml.loads(text) == expected
            compared += 1
        assert compared > 50
