"""A prompt history drops its oldest lines, so the rest lie elsewhere in a later collection."""

from fixtures import claude_code as made

import support


def test_two_collections_give_each_prompt_once(tmp_path):
    typed = [("Old", 0), ("Again", 5), ("Again", 5), ("Again", 9), ("New", 12)]
    for name, lines in (("first", typed[:4]), ("second", typed[1:])):
        support.write(tmp_path / name / "etc/hostname", "web01\n")
        made.history(tmp_path / name, *((text, second, made.GONE) for text, second in lines))
    found = support.Timeline(tmp_path / "first", tmp_path / "second")
    assert [row["text"] for row in found.where(turn_type="user")] == [text for text, _ in typed]
