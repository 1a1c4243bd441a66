"""The shared JSON Lines and JSON readers: one bad record costs that record alone."""

import codecs
import gzip
import json

import pytest
from doubleagent.core.formats import json_salvage, strict_json
from fixtures import claude_code as made

import support

A, B, C = (
    json.dumps(record).encode() for record in made.linked([made.prompt(text) for text in "abc"], parentUuid=None)
)


def read(root, data, *options):
    support.write(made.path(root), data)
    found = support.Timeline(root, *options)
    (source,) = found.sources
    assert source["records"] == source["used"] + source["ignored"] + source["damaged"] + sum(source["unknown"].values())
    return "".join(row["text"] for row in found.rows), source["damaged"], found


def with_field(value):
    return B[:-1] + b', "x": ' + value + b"}"


@pytest.mark.parametrize(
    "middle",
    [
        B[:50],
        b"not json",
        b"[1, 2]",
        b"\xff\xfe\x00\x01",
        B.replace(b'{"role": "user", "content": "b"}', b"null"),
        B.replace(b'"content": "b"', b'"content": 7'),
        B.replace(b'"type": "user"', b'"type": []'),
        with_field(b"[" * 2000 + b"]" * 2000),
        with_field(b"[" * 401 + b"]" * 401),
        with_field(b"9" * 500_000),
        with_field(b"NaN"),
        with_field(b"1e999"),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_a_bad_line_costs_itself_alone(tmp_path, middle):
    text, damaged, found = read(tmp_path, b"\n".join((A, middle, C, b"")))
    assert (text, damaged, found.code) == ("ac", 1, 0)
    assert "1 damaged record: line 2: " in found.problems[0]
    assert "damaged:" in found.out


@pytest.mark.parametrize(
    "data, damage",
    [
        (b"\n".join((A, B, C, C[:40])), 1),
        (b"\n".join((A, b"\0" * 4096 + B + b"\0" * 9, C)), 0),
        (b"\0" * 64 + b"\n".join((A, B, C)), 0),
        (b"\n".join((A, C[:60] + B, C)), 1),
        (b"\n".join((A, C[: C.index(b'{"role"')] + B, C)), 1),
        (A + B + b"\n\n \n" + C, 0),
        (b"\r\n".join((A, B, C, b"")), 0),
        (b"\r".join((A, B, C)), 0),
        (codecs.BOM_UTF8 + b"\n".join((A, B, C)), 0),
        *(
            (b"\r\n".join((A, B, C)).decode().encode(name), 0)
            for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        (b"\n".join(json.dumps(json.loads(line.decode()), indent=2).encode() for line in (A, B, C)), 0),
        (gzip.compress(A + b"\n") + gzip.compress(B + b"\n" + C), 0),
    ],
    ids=lambda value: str(len(value)) if isinstance(value, bytes) else "",
)
def test_every_whole_record_is_kept(tmp_path, data, damage):
    assert read(tmp_path, data)[:2] == ("abc", damage)


def test_an_object_inside_a_torn_record_is_not_taken_for_a_record(tmp_path):
    text, damaged, found = read(tmp_path, A + b"\n" + B[:-1])
    assert (text, damaged, found.sources[0]["unknown"]) == ("a", 1, {})


def test_awkward_characters_survive_and_the_output_stays_one_row_a_line(tmp_path):
    support.write(made.path(tmp_path), A.replace(b'"a"', '"\\ud83d|\u2028|é|'.encode() + b'\xff"'))
    assert support.run("timeline", tmp_path / "home", "-o", tmp_path / "out").code == 0
    (line,) = (tmp_path / "out/timeline.jsonl").read_bytes().decode("utf-8").splitlines()
    assert json.loads(line)["text"] == "\ud83d|\u2028|é|\udcff"
    assert "é" in line


def test_a_line_over_the_limit_is_reported_with_its_offset_and_the_option_lifts_it(tmp_path):
    data = b"\n".join((A, with_field(b'"' + b"x" * (2 << 20) + b'"'), C))
    text, damaged, found = read(tmp_path, data, "--max-line-mib", "1")
    assert (text, damaged) == ("ac", 1)
    assert f"at offset {len(A) + 1} is over the limit of --max-line-mib 1" in found.problems[0]
    assert read(tmp_path, data, "--max-line-mib", "3")[:2] == ("abc", 0)


def test_the_depth_option_lifts_its_limit(tmp_path):
    data = with_field(b"[" * 2000 + b"]" * 2000)
    assert "--max-depth 400" in read(tmp_path, data)[2].problems[0]
    assert read(tmp_path, data, "--max-depth", "2100")[:2] == ("b", 0)


def test_a_compressed_transcript_that_is_cut_or_too_large_keeps_its_start(tmp_path):
    packed = gzip.compress(A + b"\n" + b" " * (2 << 20) + b"\n" + B)
    text, _, found = read(tmp_path, packed, "--max-decompressed-mib", "1")
    assert (text, "--max-decompressed-mib 1" in found.problems[0]) == ("a", True)
    text, _, found = read(tmp_path, packed[:-200])
    assert (text, found.problems[0].endswith("the gzip data is cut off")) == ("a", True)


def test_a_document_over_the_limit_names_the_option(tmp_path):
    support.write(tmp_path / "home/alice/.claude/settings.json", "{" + " " * (2 << 20) + "}")
    assert "--max-document-mib 1" in support.Timeline(tmp_path, "--max-document-mib", "1").problems[0]


def test_an_unknown_type_is_counted_by_name(tmp_path):
    text, _, found = read(tmp_path, A + b'\n{"type": "hologram"}\n{"type": "hologram"}\n{"type": "tag"}')
    assert (text, found.sources[0]["unknown"], found.sources[0]["ignored"]) == ("a", {"hologram": 2}, 1)
    assert "claude-code hologram (2)" in found.out


MESSAGES = [{"role": "user", "content": [{"role": "x", "text": letter}], "meta": False} for letter in "abc"]
DOCUMENT = json.dumps({"id": "s", "messages": MESSAGES, "title": "t"})


def salvage(text):
    losses = []
    return json_salvage.document(text, 400, losses.append), len(losses)


def test_a_cut_document_keeps_its_whole_records():
    assert salvage(DOCUMENT[: DOCUMENT.index('"c"')]) == ({"id": "s", "messages": MESSAGES[:2]}, 1)


def test_a_record_that_lost_its_last_fields_is_not_kept():
    assert salvage(DOCUMENT[: DOCUMENT.rindex('"meta"')]) == ({"id": "s", "messages": MESSAGES[:2]}, 1)


@pytest.mark.parametrize("damage", ["NaN", "[" * 2000 + "]" * 2000, '\0\0"}{]]'])
def test_a_document_with_a_hole_keeps_the_records_on_both_sides(damage):
    document, losses = salvage(DOCUMENT.replace('"b"', damage))
    assert (document["messages"], document["title"], losses) == ([MESSAGES[0], MESSAGES[2]], "t", 1)


def test_no_cut_of_a_document_invents_a_record():
    for length in range(len(DOCUMENT)):
        try:
            document, losses = salvage(DOCUMENT[:length])
        except ValueError:
            continue
        assert losses and all(message in MESSAGES for message in document.get("messages", []))


def test_depth_is_measured_exactly():
    assert strict_json.loads("[" * 400 + "1" + "]" * 400)
    with pytest.raises(ValueError, match="--max-depth"):
        strict_json.loads("[" * 401 + "]" * 401)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_transcript_that_was_turned_into_one_list_is_read(tmp_path, indent):
    path = made.transcript(tmp_path, [made.prompt("one"), made.reply("two")])
    support.write(path, json.dumps(support.read_jsonl(path), indent=indent))
    found = support.Timeline(tmp_path)
    assert ([row["text"] for row in found.rows], found.problems) == (["one", "two"], [])
