"""The pattern matchers, against a reference that is too simple to be wrong."""

import fnmatch
import random
import re

import pytest
from doubleagent.core import catalog
from doubleagent.core.catalog import Entry, Table
from doubleagent.core.globs import Glob, GlobSet

PIECES = ["a", "b", "B", ".", "/", "/", "-", "ab/", "abab/", "*", "*", "?", "[ab]", "[!a]", "[a-b]", "[!.]", "+", "("]
LETTERS = ["a", "b", "B", ".", "/", "-", "ab/", "abab/", "\n", "+", "(", "\u00e9"]
BARE_SECTIONS = [catalog.EXCLUSIONS, catalog.CREDENTIALS, catalog.TRANSCRIPTS, catalog.SEARCH_SKIPS]


def made_of(rng, pieces, most):
    return "".join(rng.choice(pieces) for _ in range(rng.randint(1, most)))


def near(rng, glob, fill=("", "x", ".y", "a/b", "Cache")):
    """A path that is likely, but not sure, to match."""
    path = "".join(rng.choice(fill) if letter == "*" else letter for letter in glob)
    return rng.choice([path, path, path + "/x", path[:-1], "x/" + path, path.lower(), path + "-wal"])


def test_one_pattern_agrees_with_fnmatch():
    rng, matched = random.Random(1), 0
    for _ in range(1500):
        text = made_of(rng, PIECES, 6)
        glob = Glob(text)
        for name in [made_of(rng, LETTERS, 6) for _ in range(5)] + [near(rng, text, LETTERS)]:
            assert glob.matches(name) == fnmatch.fnmatchcase(name, text), (text, name)
            matched += glob.matches(name)
    assert matched > 300


def test_a_set_agrees_with_trying_each_pattern_in_any_order():
    rng = random.Random(2)
    for _ in range(150):
        texts = [made_of(rng, PIECES, 7) for _ in range(4)]
        patterns = GlobSet(texts)
        paths = [made_of(rng, LETTERS, 7) for _ in range(15)] + [near(rng, rng.choice(texts)) for _ in range(15)]
        for path in paths + sorted(paths):
            assert patterns.matches(path) == any(fnmatch.fnmatchcase(path, text) for text in texts), (texts, path)
            directory, slash, name = path.rpartition("/")
            expected = {other for other in (name, "ab") if patterns.matches(directory + slash + other)}
            assert patterns.among(directory + slash, [name, "ab"]) == expected, (texts, path)


@pytest.mark.parametrize("section", BARE_SECTIONS)
@pytest.mark.parametrize("fold", [False, True])
def test_the_catalogs_patterns_agree_with_fnmatch(section, fold):
    rng, case = random.Random(3), str.lower if fold else str
    texts = [row[0] for row in catalog.load().rows(section)]
    paths = sorted(near(rng, text) for text in texts * 2)
    # Not `fnmatch.filter`, which on Windows ignores case.
    references = [re.compile(fnmatch.translate(case(text))) for text in texts]
    expected = {path for reference in references for path in filter(reference.match, map(case, paths))}
    patterns = catalog.load().patterns(section, fold)
    assert {case(path) for path in paths if patterns.matches(path)} == expected
    assert 0 < len(expected) < len(set(paths))


@pytest.mark.parametrize("name", ["home", "project"])
def test_a_table_finds_the_deepest_entry_as_a_plain_search_does(name):
    rng, table = random.Random(4), getattr(catalog.load(), name)
    by_depth = sorted(((entry.glob.split("/"), entry) for entry in table.entries), key=lambda pair: -len(pair[0]))
    for entry in rng.sample(table.entries, 120):
        names = near(rng, entry.glob, ("", "x", ".y")).split("/")
        fitting = (
            e for globs, e in by_depth if len(globs) <= len(names) and all(map(fnmatch.fnmatchcase, names, globs))
        )
        expected, found = next(fitting, None), table.attribute("/".join(names))
        # The scripts let the first of two lines for one path win, which must come to the same agent.
        assert (found and found.agent) == (expected and expected.agent), names


def test_many_stars_do_not_backtrack():
    """A plain translation to a regular expression would not finish."""
    assert not Glob("*a" * 20 + "*[b]").matches("a" * 5000)
    assert not GlobSet(["*/" * 20 + "[b]*"]).matches("a/" * 2000 + "c")


def test_a_star_stays_within_one_name_in_a_table():
    table = Table([Entry("x", "a/*/c", 0)])
    assert table.attribute("a/.b/c/d").agent == "x"
    assert table.attribute("a/b/b/c") is None
    assert not table.step(table.start, "b")


def test_the_more_specific_of_two_entries_for_one_path_wins():
    table = Table([Entry("wide", "a/*", 0), Entry("narrow", "a/b*", 1), Entry("twin", "a/b*", 2)])
    assert [table.attribute(path).agent for path in ("a/bc", "a/c")] == ["narrow", "wide"]


def test_a_folded_table_ignores_case_and_keeps_the_first_spelling():
    table = Table([Entry("x", ".config/goose", 0), Entry("x", ".config/Goose", 1), Entry("y", "[Cc]rew*", 2)])
    assert table.attribute(".config/GOOSE") is None
    assert table.folded.attribute(".CONFIG/Goose/a").order == 0
    assert table.folded.attribute("CREWAI").agent == "y"
