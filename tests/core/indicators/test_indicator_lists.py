"""Lists as people get them."""

import json

import pytest
from doubleagent.core.indicators import lists

import support

SHA = "ab" * 32
THREE = [("domain", "evil.example", ""), ("address", "192.0.2.7/32", ""), ("package", "mail-mcp", "1.0.16")]


@pytest.fixture
def read(tmp_path):
    def entries(content):
        text = content if isinstance(content, (str, bytes)) else json.dumps(content)
        found = next(lists.read([str(support.write(tmp_path / "list", text))]))
        found.plain = [tuple(one[2:]) for one in found.indicators]
        found.places = [line[len(found.path) + 2 :].partition(":")[0] for line in found.unused]
        return found

    return entries


@pytest.mark.parametrize(
    "content",
    [
        "# a list\n\nevil.example\n192.0.2.7\nmail-mcp@1.0.16",
        "EVIL[.]example\r\n 192[.]0[.]2[.]7:443 \r\nmail-mcp==1.0.16\r\n".encode("utf-16"),
        "\ufeffDomains:\n- `*.evil(dot)example`\nIPs:\n1. 192.000.002.007 ; C2\n* mail-mcp (1.0.16)",
        "0.0.0.0 evil.example\nip: 192.0.2.7\npkg:npm/mail-mcp@1.0.16",
        "evil.example, 192.0.2.7\nmail-mcp 1.0.16",
        "domain,evil.example,first\nip,192.0.2.7,second\npackage,mail-mcp@1.0.16,third",
        "evil.example - the server\n192.0.2.7\tthe server\nmail-mcp@1.0.16 a backdoor",
        'Type;Indicator;Notes;URL\nDomain;evil.example;"a;\nb";http://r.example\nIPv4;192.0.2.7\nnpm;mail-mcp@1.0.16;;',
        "sep=,\nDomain,IP Address,Package,Version\nevil.example,192.0.2.7,,\n,,,\n,,mail-mcp,= 1.0.16",
        "| IOC | Comment |\n|---|---|\n| evil.example | a |\n| 192.0.2.7 | b |\n| mail-mcp@1.0.16 | c |",
        '# "id","ioc_value","reporter"\n"1", "evil.example", "a"\n"2", "192.0.2.7", "a"\n"3", "mail-mcp@1.0.16", "a"',
        ["evil.example", "192.0.2.7", "mail-mcp@1.0.16"],
    ],
)
def test_every_way_of_saving_a_list_gives_the_same_indicators(read, content):
    found = read(content)
    assert (found.plain, found.unused) == (THREE, [])


@pytest.mark.parametrize(
    "bad",
    ["see the report at https://r.example/a", "999.1.1.1", "192.0.2.0/33", "10.0.0", SHA[1:], "???x", "http://", "N/A"]
    + ["1.2E+31", "2026-03-01", "evil..example", "Source: https://r.example/a"],
)
def test_a_bad_line_is_named_by_its_number_and_the_rest_are_used(read, bad):
    found = read(f"evil.example\n\n{bad}\n192.0.2.7")
    assert (found.plain, found.places) == (THREE[:2], ["line 3"])


def test_a_comment_or_a_cell_is_the_label_and_the_spelling_stays(read):
    found = read(f"hxxp://a[.]example/x?y=1,2#z # stage one\n{SHA}  run.js\nb.example,stage two")
    assert [one[:2] for one in found.indicators] == [
        ("hxxp://a[.]example/x?y=1,2#z", "stage one"),
        (SHA, "run.js"),
        ("b.example", "stage two"),
    ]


def test_versions_are_taken_one_by_one_and_a_range_widens_with_a_note(read):
    found = read("Package,Version\na-b,= 1.0.1 || = 1.0.2\nc-d,< 2.0\nMy Tool,1.0")
    assert [one[1:] for one in found.plain] == [("a-b", "1.0.1"), ("a-b", "1.0.2"), ("c-d", "")]
    assert found.places == ["line 4"] and "line 3: every version of c-d" in found.notes[0]


def test_a_stix_bundle(read):
    patterns = [
        "[domain-name:value = 'evil.example' OR ipv4-addr:value IN ('192.0.2.7')]",
        "[software:name = 'mail-mcp' AND software:version = '1.0.16']",
        f"[file:hashes.'SHA-256' = '{SHA}'] FOLLOWEDBY [ipv4-addr:value ISSUBSET '192.0.2.0/24'] WITHIN 5 SECONDS",
        r"[file:name = 'it\'s.dll' AND file:parent_directory_ref.path = 'C:\\Temp']",
        "[domain-name:value != 'good.example']",
        "[domain-name:value NOT IN ('good.example')]",
        "[mutex:name = 'good.example']",
    ]
    objects = [{"type": "indicator", "name": "Wave", "pattern": one, "pattern_type": "stix"} for one in patterns]
    objects += [{**objects[0], "revoked": True}, {**objects[0], "pattern_type": "yara"}]
    objects += [{"type": "url", "value": "http://b.example/x"}, {"type": "identity", "name": "good.example"}]
    found = read({"type": "bundle", "id": "bundle--1", "objects": objects})
    more = [("hash", SHA), ("range", "192.0.2.0/24"), ("path", "c:/temp/it's.dll"), ("url", "b.example/x")]
    assert found.plain == THREE + [(*one, "") for one in more]
    assert (found.indicators[0].label, found.places) == ("Wave", [f"object {number}" for number in range(5, 10)])


def test_no_stix_object_with_a_value_is_passed_over_in_silence(read):
    objects = [
        {"type": "Indicator.", "pattern": "[domain-name:value = 'evil.example']", "pattern_type": "STIX"},
        {"type": " IPv4-addr", "value": "192.0.2.7"},
        {"type": "mutex", "name": "lock"},
        {"type": "x-wallet", "value": "bc1q"},
        {"type": "malware", "name": "Wave"},
    ]
    found = read({"type": "bundle", "objects": objects})
    assert (found.plain, found.places) == (THREE[:2], ["object 3", "object 4"])


@pytest.mark.parametrize("wrap", [lambda event: event, lambda event: [event], lambda event: {"response": [event]}])
def test_a_misp_export(read, wrap):
    attributes = [
        {"type": "domain|ip", "value": "evil.example|192.0.2.7", "comment": "server"},
        {"type": "ip-dst|port", "value": "192.0.2.8|443", "to_ids": False},
        {"type": "link", "value": "https://good.example/report", "to_ids": False},
        {"type": "domain", "value": "good.example", "deleted": True},
        {"type": "comment", "value": "good.example"},
    ]
    objects = [{"name": "file", "Attribute": [{"type": "filename|sha256", "value": f"run.sh|{SHA}"}]}]
    found = read(wrap({"Event": {"info": "Wave", "Attribute": attributes, "Object": objects}}))
    assert [(one.value, one.label) for one in found.indicators] == [
        *[("run.sh", "Wave"), (SHA, "Wave"), ("evil.example", "server"), ("192.0.2.7/32", "server")],
        ("192.0.2.8/32", "Wave"),
    ]
    assert [place[-11:] for place in found.places] == ["Attribute 3", "Attribute 4", "Attribute 5"]
