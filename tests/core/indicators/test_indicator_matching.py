"""Where an indicator is found in a text, and where a look-alike is not."""

import pytest
from doubleagent.core.indicators import kinds
from doubleagent.core.indicators.matcher import Matcher

MD5 = "0cc175b9c0f1b6a831c399e269772661"
# Each indicator, the texts that hold it, and those that do not.
CASES = {
    "10.0.0.1": (
        ["10.0.0.1", "to 10.0.0.1.", "http://10.0.0.1:80/", r"a\n10.0.0.1", "a%2010.0.0.1", "10[.]0[.]0[.]1"],
        ["10.0.0.12", "110.0.0.1", "1.10.0.0.1", "10.0.0.1.5", "v10.0.0.1", "10.0.0.1a", "2010.0.0.1"],
    ),
    "192.0.2.0/25": (["192.0.2.127", "::ffff:192.0.2.1", "9.9.9.9,192.0.2.0"], ["192.0.2.128", "192.0.20.1"]),
    "192.0.2.10 - 192.0.2.20": (["192.0.2.10", "192.0.2.20"], ["192.0.2.9", "192.0.2.21"]),
    "2001:db8::1": (
        ["[2001:DB8:0:0:0:0:0:1]:443", "2001:0db8::1: refused", r"a\n2001:db8::1", "addr:2001:db8::1"],
        ["2001:db8::12", "2001:db8::1:2", "std::map"],
    ),
    "2001:db8::/32": (["2001:db8:5::9"], ["2001:db9::9"]),
    "evil[.]example": (
        ["EVIL.example.", "a.b.evil.example:8", "me@evil.example", r"a\nevil.example", "%2Fevil.example%2F"]
        + ["\x1b[31mevil.example", "evil[.]example", "\u8bbf\u95eeevil.example", r"\u003eevil.example"],
        ["notevil.example", "not-evil.example", "evil.example.org", "evil.examples", "evil.example-x", "evilxexample"],
    ),
    "xn--bcher-kva.example": (
        ["b\u00fccher.example", r"b\u00fccher.example", "xn--bcher-kva.example"],
        ["bucher.example"],
    ),
    "hxxps://paste[.]example/raw/Ab1": (
        ["http://paste.example/raw/Ab1?x", r"https:\/\/paste.example\/raw\/Ab1", "paste.example:443/raw/Ab1/more"],
        ["paste.example/raw/Ab12", "paste.example/", "my.paste.example/raw/Ab1", "paste.example/raw/Ab1.txt"],
    ),
    "http://192.0.2.1/a%20b": (["curl 192.0.2.1/a%20b|sh"], ["192.0.2.1/a", "1192.0.2.1/a%20b"]),
    "a@evil.example": (["<a@evil.example>"], ["ba@evil.example", "a@evil.example.org"]),
    MD5: ([f"md5:{MD5.upper()}", f"x_{MD5}.bin"], [MD5 + "0", "f" + MD5]),
    "/tmp/inventory.txt": (
        ["cat /tmp/inventory.txt;", "/private/tmp/inventory.txt", "-o/tmp/inventory.txt", "file:///tmp/inventory.txt"],
        ["/var/tmp/inventory.txt", "/tmp/inventory.txt.bak", "/tmp/inventory.txt2", "./tmp/inventory.txt"],
    ),
    "~/.helper/run": (
        ["/home/bob/.helper/run", '"$HOME"/.helper/run', r"C:\\Users\\Al B\\.helper\\run", "~/.helper/run/x"],
        ["/srv/.helper/run", "~/.helper/runner"],
    ),
    r"C:\temp\new\*.exe": ([r"c:\TEMP\new\a.exe", r"C:\\temp\\new\\a.exe", "C:/temp/new/a.exe"], [r"C:\temp\a.exe"]),
    r"%APPDATA%\Sync Tool\a.dll": ([r"C:\Users\a\AppData\Roaming\Sync Tool\a.dll"], [r"C:\NoSync Tool\a.dll"]),
    "/run run.all.sh": (["sh /run run.all.sh", r"/run\ run.all.sh"], ["/run all.sh"]),
    "setup_env.js": (["node ./setup_env.js"], ["my_setup_env.js", "setup_env.json"]),
    "mail-mcp": (
        ["npx -y mail-mcp", "mail-mcp@latest", "mail-mcp-1.0.2.tgz", "node_modules/mail-mcp/x"],
        ["gmail-mcp", "mail-mcp-server", "@other/mail-mcp"],
    ),
    "@acme/tool@1.0.16": (
        ["@acme/tool@1.0.16", '"@acme/tool": "^1.0.16"', '"node_modules/@acme/tool": {\n  "version": "1.0.16"']
        + ["@acme/tool/-/tool-1.0.16.tgz", "a @acme/tool" + r"\t" * 55 + " version: 1.0.16"],
        ["@acme/tool@1.0.1", "@acme/tool@1.0.160", "@acme/tool@1.0.16-beta", "@acme/tool", "@acme/tools@1.0.16"],
    ),
    "py_tool==1.2": (["pip install py-tool==1.2", "py_tool-1.2-py3-none-any.whl"], ["py_tool==1.2.1"]),
    "acme.helper@1.84.0": (["extensions/acme.helper-1.84.0-linux-x64/a"], ["acme.helper-1.85.0"]),
    "acme.helper": (["extensions/acme.helper-1.84.0/a"], ["acme.helper-pro-1.84.0"]),
}
MATCHER = Matcher([kinds.parse(spelling) for spelling in CASES])


@pytest.mark.parametrize("spelling", CASES)
def test_an_indicator_is_found_only_on_its_boundaries(spelling):
    number, (holding, others) = list(CASES).index(spelling), CASES[spelling]
    assert [text for text in holding + others if number in MATCHER.find(text.encode())] == holding


@pytest.mark.parametrize("words", [0, 1, 40])
def test_an_indicator_is_found_whatever_else_is_listed(words):
    """Which of its words is sought first depends on the rest of the list."""
    lone = [f"lone{number}" for number in range(words)]
    for spelling, (holding, _) in {**CASES, "runner": (["pip install runner", r"C:\runner", r"a\nrunner"], [])}.items():
        matcher = Matcher([kinds.parse(one) for one in (spelling, *lone)])
        assert [text for text in holding if 0 not in matcher.find(text.encode())] == []
