"""What was not read is named, in every output, and stays with the evidence."""

import json

import pytest
from doubleagent.core import gaps
from doubleagent.core.timeline.plugins import Plugins

import support
from collecting import TRANSCRIPT, collect, image, inventory
from made_up_evidence import claude, detect, gaps_of, packed

ALICE = "home/alice/"
LEFT_OUT = {
    ALICE + TRANSCRIPT: claude("hi"),
    ALICE + ".claude/projects/-srv-app/big.jsonl": "\n" * ((1 << 20) + 1),
    ALICE + ".local/share/opencode/snapshot/p/objects/1": "earlier",
    ALICE + ".claude/downloads/claude.zip": "routine",
    ALICE + ".lima/default/diffdisk": "QFI",
    "var/lib/docker/volumes/pg/_data/PG_VERSION": "16",
}
EXPECTED = [
    ("size", "/home/alice/.claude/projects/-srv-app/big.jsonl"),
    ("disk", "/home/alice/.lima/default/diffdisk"),
    ("restore_points", "/home/alice/.local/share/opencode/snapshot"),
    ("volume", "/var/lib/docker/volumes/pg/_data"),
]


def test_a_collections_gaps_are_printed_when_quiet_and_carried_along(tmp_path):
    done = collect(image(tmp_path / "i", LEFT_OUT), "-q", "--max-file-size", 1)
    assert gaps_of(done.summary) == EXPECTED
    assert all(gap["why"] and gap["advice"] for gap in done.summary["gaps"])
    assert [gap["size"] for gap in done.summary["gaps"][:3]] == [(1 << 20) + 1, 3, 7]
    assert done.err.count("gap: ") == support.run("detect", done.archive).out.count("gap: ") == 4
    assert support.run("timeline", done.archive, "-o", tmp_path / "out").out.count("gap: ") == 4
    again = support.Timeline(tmp_path / "out")
    assert gaps_of(again) == EXPECTED and again.out.count("gap: ") == 4


def test_a_collection_that_lists_none_gets_them_from_its_manifest(tmp_path):
    done = collect(image(tmp_path / "i", LEFT_OUT), "--max-file-size", 1)
    del done.summary["gaps"]
    old = image(tmp_path / "old", {**done.members, "collection.json": json.dumps(done.summary)})
    assert gaps_of(detect(old)) == [gap for gap in EXPECTED if gap[0] != "disk"]


def test_the_inventory_counts_them_and_the_fleet_table_has_the_count(tmp_path):
    lines, said = inventory(image(tmp_path / "i", LEFT_OUT), "-q", "--host", "web01")
    assert list(lines[0].items())[-1] == ("gaps", 3) and said.count("gap: ") == 3
    result = support.run("inventory", support.write_jsonl(tmp_path / "saved", lines[:1]))
    assert [(row.split(",")[0], row.split(",")[-1]) for row in result.out.splitlines()] == [
        ("host", "gaps"),
        ("web01", "3"),
    ]
    assert "1 with gaps" in result.err and "none found" not in result.err


def test_nothing_found_is_not_said_of_what_was_not_read(tmp_path):
    files = {"Downloads/old-laptop.7z": "x", "app/node_modules/m/a.zip": "x", "photo.raw": "x" * 999}
    root = image(tmp_path / "i", {ALICE + name: text for name, text in files.items()})
    result = support.run("detect", root)
    assert result.code == 1 and "no agent artifacts found" not in result.out
    assert gaps_of(detect(root)) == [("archive", "/home/alice/Downloads/old-laptop.7z")]
    assert gaps_of(detect(packed(root))) == [("archive", "i.tar!/home/alice/Downloads/old-laptop.7z")]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (".codeium/windsurf/cascade/1.pb", "encrypted"),
        (".gemini/antigravity/conversations/1.pb", "encrypted"),
        (".local/share/local-deep-research/encrypted_databases/ldr_user_1.db", "encrypted"),
        (".claude/projects.tar.gz", "archive"),
    ],
)
def test_a_store_that_cannot_be_read_is_one_gap(tmp_path, name, kind):
    root = image(tmp_path, {ALICE + name: "x"})
    assert gaps_of(detect(root)) == gaps_of(support.Timeline(collect(root).archive)) == [(kind, f"/{ALICE}{name}")]


def test_an_agent_with_no_parser_is_a_gap(tmp_path, monkeypatch):
    root = image(tmp_path, {ALICE + ".qwen/a": "x", ALICE + ".qwen/b": "x", ALICE + ".metagpt/config2.yaml": "x"})
    assert gaps_of(detect(root)) == []
    own = Plugins.own
    monkeypatch.setattr(Plugins, "own", lambda self, agent: {} if agent == "qwen-code" else own(self, agent))
    assert gaps_of(detect(root)) == [("no_parser", "/home/alice/.qwen")]


def test_a_flood_of_one_kind_hides_no_other():
    many = [gaps.Gap("archive", f"/{number}.zip", 0, "why", "") for number in range(50)]
    lines = list(gaps.lines([*many, gaps.Gap("disk", "/z.E01", 0, "why", "do this")], "the list"))
    assert lines[-2:] == ["gap: /z.E01: why; do this", "gap: 30 more of the kind 'archive' are in the list"]


def test_an_image_with_no_name_does_not_take_the_examiners(tmp_path):
    root = image(tmp_path, {ALICE + TRANSCRIPT: claude("hi")})
    assert support.Timeline(collect(root).archive).pick("host") == [("",)]
    assert support.Timeline(collect(root, "--host", "web01").archive).pick("host") == [("web01",)]


def test_hosts_without_names_do_not_merge_in_silence(tmp_path):
    one, two = (image(tmp_path / name, {ALICE + TRANSCRIPT: claude(name)}) for name in ("one", "two"))
    assert "2 inputs name no host" in support.Timeline(one, two).out
    support.write(two / "etc/hostname", "two")
    assert "name no host" not in support.Timeline(one, two).out


def test_an_output_folder_does_not_hide_the_evidence_in_it(tmp_path):
    root = image(tmp_path / "i", {ALICE + TRANSCRIPT: claude("first")})
    support.run("timeline", root, "-o", root)
    image(root, {"home/bob/" + TRANSCRIPT: claude("added")})
    assert sorted(support.Timeline(root).pick("text")) == [("added",), ("first",)]
    (root / ALICE / TRANSCRIPT).unlink()
    assert sorted(support.Timeline(root).pick("text")) == [("added",), ("first",)]


def test_an_earlier_output_beside_the_evidence_doubles_nothing(tmp_path):
    typed = {"display": "hi", "timestamp": 1790848800000, "sessionId": "s1", "project": "/srv/app"}
    root = image(tmp_path / "i", {ALICE + ".claude/history.jsonl": json.dumps(typed)})
    support.run("timeline", root, "-o", tmp_path / "out")
    before = support.Timeline(root).rows
    assert [row["turn_type"] for row in before] == ["user", "system"]
    assert support.Timeline(tmp_path / "out").rows == support.Timeline(tmp_path / "out", root).rows == before
    image(root, {ALICE + TRANSCRIPT: claude("hi")})
    assert support.Timeline(tmp_path / "out", root).pick("text", "recovered") == [("hi", "")]


def test_a_disk_under_any_name_at_the_top_of_a_folder(tmp_path):
    root = image(tmp_path, {"exhibit-4": b"LUKS\xba\xbe".ljust(1 << 16, b"\0"), "notes.bin": bytes(1 << 16)})
    assert [path.partition("!")[0] for _, path in gaps_of(detect(root))] == ["/exhibit-4"]


def test_collecting_the_folder_around_a_disk_names_the_disk(tmp_path):
    assert gaps_of(collect(image(tmp_path, {"laptop.vhdx": "vhdxfile"})).summary) == [("disk", "/laptop.vhdx")]
