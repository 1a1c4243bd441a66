"""Local Deep Research keeps each user's history in a SQLCipher database. It is collected, and never decrypted.

The readable `ldr.db` of releases before 1.0 is not parsed, so it is listed as unparsed, as the encrypted ones are.
"""

from ._contract import Parser

PARSER = Parser(
    "local-deep-research",
    skips="ldr_auth.db",
    nothing_to_parse="its history is encrypted (SQLCipher) with each user's password",
)
