"""CAMEL is a library. Its token, skills and opt-in logs are collected, but it keeps no transcript in a known place."""

from ._contract import Parser

PARSER = Parser("camel-ai", nothing_to_parse="a library with no transcript store; read any opt-in camel_logs by hand")
