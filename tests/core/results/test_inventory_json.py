"""inventory.json, an input at a time."""

import json

import pytest
from doubleagent.core.results import inventory_json

import support

HEAD = {"format": 1, "arguments": [',\n "inputs": [\n']}
INPUTS = [
    {"input": "a\n  }\n", "homes": [{"agents": [{}]}], "sources": [{"path": "caf\u00e9 \ud800", "unknown": {}}, {}]},
    {"input": "b", "sources": []},
]


def read(path):
    head, inputs = inventory_json.read(str(path))
    return head, list(inputs)


@pytest.mark.parametrize("inputs", [INPUTS, []])
def test_it_is_plain_json_and_reads_back(tmp_path, inputs):
    inventory_json.write(str(tmp_path / "i"), HEAD, iter(inputs))
    assert json.loads((tmp_path / "i").read_text(encoding="utf-8")) == {**HEAD, "inputs": inputs}
    assert read(tmp_path / "i") == (HEAD, inputs)


@pytest.mark.parametrize("indent", [None, 1, 2])
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-16", "\n"), ("utf-8", "\n\n")]
)
def test_it_reads_the_same_after_an_editor(tmp_path, indent, encoding, ending):
    text = json.dumps({**HEAD, "inputs": INPUTS}, indent=indent) + "\n"
    assert read(support.write(tmp_path / "i", text.replace("\n", ending).encode(encoding))) == (HEAD, INPUTS)


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data.replace(b'"records":', b'"x":')])
def test_a_damaged_one_is_a_problem_and_costs_no_row(tmp_path, damage):
    assert support.run("timeline", support.EXAMPLE, "-o", tmp_path / "a").code == 0
    support.write(tmp_path / "a/inventory.json", damage((tmp_path / "a/inventory.json").read_bytes()))
    done = support.run("report", tmp_path / "a", "-o", tmp_path / "b")
    assert (done.code, "inventory.json: not an inventory" in done.out) == (0, True)
    assert (tmp_path / "a/timeline.jsonl").read_bytes() == (tmp_path / "b/timeline.jsonl").read_bytes()
