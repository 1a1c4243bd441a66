import pytest
from doubleagent.parsers._settings import scrub


@pytest.mark.parametrize(
    ("segment", "shown"),
    [
        ("madeUp0madeUp1madeUp2madeUp3", "[withheld]"),
        ("madeUp0madeUp1-madeUp_2madeUp3==", "[withheld]"),
        ("0123456789abcdef0123456789abcdef01234567", None),
        ("Some-Model-v2-Coder-Instruct-Large", None),
        ("shortName2", None),
    ],
)
def test_a_token_in_the_path_of_any_address_is_withheld(segment, shown):
    assert scrub(f"https://mcp.example.test/s/{segment}/mcp") == f"https://mcp.example.test/s/{shown or segment}/mcp"
