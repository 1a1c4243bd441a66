"""Rule files: reading them, refusing bad ones, and matching their rules against facts."""

import json
import os
import re
from typing import Any, Dict, List, NamedTuple, Optional, Pattern, Sequence, Tuple

from ..errors import Fatal
from . import safe_regex

BUILT_IN = os.path.join(os.path.dirname(os.path.abspath(__file__)), "rules.json")
SEVERITIES = ("high", "medium", "low")
CATEGORIES = (
    *("credential_access", "secret_exposure", "exfiltration", "remote_code", "destruction", "persistence"),
    *("permission_bypass", "prompt_injection", "anti_forensics", "intrusion", "component"),
)
KINDS = (  # docs/findings.md says what the subject and the detail of each are
    *("command", "variable", "code", "sql", "environment", "read", "copy", "write", "delete", "search", "web", "mcp"),
    *("delete_root", "delete_project", "delete_outside", "run_download", "run_decoded", "remote_shell", "upload"),
    *("upload_credentials", "push_new_remote", "unreadable", "prompt", "headless_prompt", "fetched", "output"),
    *("permission", "mcp_server", "hook", "schedule", "model_endpoint", "risky_configuration", "session", "secret"),
    *("secret_sent", "chain", "steered", "fork_bomb", "pipe", "operand", "wanted", "remote_control"),
    *("component_step", "component_text", "component_file"),
)
FOLDS = {  # what the hits of one finding share, for a rule whose findings span sessions
    "agent": ("host", "user", "agent"),
    "agent_subject": ("host", "user", "agent", "subject"),
    "user_subject": ("host", "user", "subject"),
}
_TEXT_KEYS = ("id", "category", "severity", "title", "why")
_PATTERN_KEYS = ("match", "unless", "detail", "unless_detail", "unless_place")
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 200, 10_000
_TECHNIQUE = re.compile(r"(?:AML\.)?T\d{4}(?:\.\d{3})?")
_NAMED_PATTERN = re.compile(r"\{\{(\w+)\}\}")


class Fact(NamedTuple):
    """Something that happened, in words that hold for every agent."""

    kind: str
    subject: str
    detail: str = ""
    program: str = ""
    place: str = ""  # where a command ran: `remote`, `container`, `local container`, or empty for this host


class Rule(NamedTuple):
    id: str
    category: str
    severity: str
    title: str
    why: str
    technique: str
    fallback: bool  # not reported if another rule, at least as severe, hits the same subject
    once_per: str = ""  # one of FOLDS; otherwise a finding is of one session and subject


class _Clause(NamedTuple):
    rule: Rule
    contains: Tuple[str, ...]
    tests: Tuple[Tuple[str, str], ...]  # (one of _PATTERN_KEYS, pattern)


class Hit(NamedTuple):
    rule: Rule
    fact: Fact
    start: int = 0  # of the match in the subject
    shown: str = ""  # the one command of a long line that matched


class Rules:
    def __init__(self) -> None:
        self.rules: Dict[str, Rule] = {}
        self._named_patterns: Dict[str, str] = {}
        self._program_lists: Dict[str, List[str]] = {}
        self.clauses: Dict[Tuple[str, str], List[_Clause]] = {}  # by kind and program
        self._compiled: Dict[str, Pattern[str]] = {}  # on first use: most runs need few of them
        self._remembered: Dict[Fact, List[Hit]] = {}

    def hits(self, fact: Fact) -> List[Hit]:
        """Short facts recur, such as a file that is read again or a `cd` before each command."""
        if len(fact.subject) + len(fact.detail) > _LONGEST_REMEMBERED:
            return self._hits(fact)
        if fact not in self._remembered:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[fact] = self._hits(fact)
        return list(self._remembered[fact])

    def _hits(self, fact: Fact) -> List[Hit]:
        clauses = self.clauses.get((fact.kind, ""), [])
        if fact.program:
            clauses = clauses + self.clauses.get((fact.kind, fact.program), [])
        found: Dict[str, Hit] = {}
        lowered = fact.subject.lower() if clauses else ""
        for clause in clauses:
            if clause.contains and not any(map(lowered.__contains__, clause.contains)):
                continue
            start = self._start_of_match(clause, fact, lowered)
            if start is not None:
                found.setdefault(clause.rule.id, Hit(clause.rule, fact, start))
        return list(found.values())

    def may_hit(self, fact: Fact) -> bool:
        """False only if no rule can fire on this subject, whatever the detail."""
        lowered = fact.subject.lower()
        for clause in self.clauses.get((fact.kind, ""), []):
            if not clause.contains or any(map(lowered.__contains__, clause.contains)):
                tests = tuple(test for test in clause.tests if "detail" not in test[0])
                if self._start_of_match(clause._replace(tests=tests), fact, lowered) is not None:
                    return True
        return False

    def _start_of_match(self, clause: _Clause, fact: Fact, lowered: str) -> Optional[int]:
        starts: List[int] = []
        for key, source in clause.tests:
            if source not in self._compiled:
                self._compiled[source] = re.compile(source, re.IGNORECASE)
            pattern = self._compiled[source]
            text = fact.detail if "detail" in key else fact.place if key == "unless_place" else fact.subject
            if key == "match" and clause.contains and not starts and len(lowered) == len(text) > 400:
                match = safe_regex.search_near(pattern, text, lowered, clause.contains)
            else:
                match = safe_regex.search(pattern, text)
            if bool(match) == key.startswith("unless"):
                return None
            if match and key == "match":
                starts.append(match.start())
        return starts[0] if starts else 0

    def add_file(self, path: str, check_patterns: bool = True) -> None:
        try:
            with open(path, "rb") as file:
                document = json.loads(file.read())  # bytes: a BOM or UTF-16 is recognised
            self._add_document(document, check_patterns)
            self._remembered.clear()
        except OSError as error:
            raise Fatal.from_os(error, path) from error
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise Fatal(f"{path}: not a JSON rule file: {error}") from error
        except ValueError as error:
            raise Fatal(f"{path}: {error}") from error

    def _add_document(self, document: Any, check_patterns: bool) -> None:
        _require_keys(document, "the file", ("rules",), ("patterns", "programs", "disable"))
        if not isinstance(document["rules"], list) or not isinstance(document.get("patterns", {}), dict):
            raise ValueError('"rules" must be a list, and "patterns" an object')
        if not isinstance(document.get("programs", {}), dict):
            raise ValueError('"programs" must be an object')
        for name, programs in document.get("programs", {}).items():
            self._program_lists[name] = self._programs(programs)
        for name, choices in document.get("patterns", {}).items():
            expanded = map(self._expand, _strings(choices, f"pattern {name}"))
            self._named_patterns[name] = f"(?:{'|'.join(expanded)})"
        for name in _strings(document["disable"], "disable") if document.get("disable") else ():
            self._disable(name)
        for number, definition in enumerate(document["rules"], 1):
            try:
                self._add_rule(definition, check_patterns)
            except ValueError as error:
                name = definition.get("id") if isinstance(definition, dict) else None
                raise ValueError(f"rule {name or number}: {error}") from error

    def _disable(self, name: str) -> None:
        if self.rules.pop(name, None) is None:
            raise ValueError(f"disable: there is no rule {name!r}")
        for clauses in self.clauses.values():
            clauses[:] = [clause for clause in clauses if clause.rule.id != name]

    def _expand(self, pattern: str) -> str:
        for name in _NAMED_PATTERN.findall(pattern):
            if name not in self._named_patterns:
                raise ValueError(f"there is no pattern named {name!r}")
        return _NAMED_PATTERN.sub(lambda match: self._named_patterns[match.group(1)], pattern)

    def _programs(self, given: Any) -> List[str]:
        """The names in a text, in `{"list": NAME}`, or in a list of either."""
        if isinstance(given, list) and given:
            return [program for item in given for program in self._programs(item)]
        if not isinstance(given, dict):
            return " ".join(_strings(given, "program")).lower().split()
        _require_keys(given, '"program"', ("list",), ())
        _require_choice("list", given["list"], list(self._program_lists))
        return self._program_lists[given["list"]]

    def _add_rule(self, definition: Any, check_patterns: bool) -> None:
        rule = _rule(definition)
        if rule.id in self.rules:
            raise ValueError('that id is taken; to replace the rule, also list it under "disable"')
        self.rules[rule.id] = rule
        for when in definition["when"] if isinstance(definition["when"], list) else [definition["when"]]:
            _require_keys(when, '"when"', ("on",), ("program", "contains", *_PATTERN_KEYS, "technique"))
            lists = {key: _strings(given, key) for key, given in when.items() if key not in ("program", "technique")}
            programs = self._programs(when["program"]) if "program" in when else [""]
            tests = [(key, self._expand(text)) for key in _PATTERN_KEYS for text in lists.get(key, ())]
            for key, pattern in tests if check_patterns else ():
                try:
                    safe_regex.check(pattern)
                except ValueError as error:
                    raise ValueError(f"{key} {pattern[:200]!r} {error}") from error
            own = rule._replace(technique=_technique(when) or rule.technique)
            clause = _Clause(own, tuple(text.lower() for text in lists.get("contains", ())), tuple(tests))
            for kind in " ".join(lists["on"]).split():
                _require_choice("on", kind, KINDS)
                for program in programs:
                    self.clauses.setdefault((kind, program), []).append(clause)


def _rule(definition: Any) -> Rule:
    _require_keys(definition, "a rule", (*_TEXT_KEYS, "when"), ("technique", "fallback", "once_per"))
    for key in _TEXT_KEYS:
        if not isinstance(definition[key], str) or not definition[key].strip():
            raise ValueError(f'"{key}" must be some text')
    _require_choice("category", definition["category"], CATEGORIES)
    _require_choice("severity", definition["severity"], SEVERITIES)
    if "once_per" in definition:
        _require_choice("once_per", definition["once_per"], list(FOLDS))
    if not definition["when"] or not isinstance(definition.get("fallback", False), bool):
        raise ValueError('"when" must hold a condition, and "fallback" be true or false')
    return Rule(
        technique=_technique(definition),
        fallback=definition.get("fallback", False),
        once_per=definition.get("once_per", ""),
        **{key: definition[key] for key in _TEXT_KEYS},
    )


def _technique(definition: Dict[str, Any]) -> str:
    given = definition.get("technique") or ""
    if given and not (isinstance(given, str) and _TECHNIQUE.fullmatch(given)):
        raise ValueError('"technique" must be an ATT&CK or ATLAS id, such as T1552.001 or AML.T0051, or be left out')
    return given


def _require_keys(definition: Any, what: str, required: Sequence[str], optional: Sequence[str]) -> None:
    if not isinstance(definition, dict):
        raise ValueError(f"{what} must be a JSON object")
    for key in definition:
        if key not in required and key not in optional:
            raise ValueError(f"{what} has an unknown key {key!r}; it takes {', '.join((*required, *optional))}")
    for key in required:
        if key not in definition:
            raise ValueError(f'{what} lacks "{key}"')


def _require_choice(key: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise ValueError(f'"{key}" is {given!r}; choose from {", ".join(choices)}')


def _strings(given: Any, key: str) -> List[str]:
    texts = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError(f'"{key}" must be some text or a list of texts')
    return texts


def load_rules(paths: Sequence[str] = ()) -> Rules:
    """The built-in rules and those of each file. Raises Fatal for a file that is not right."""
    rules = Rules()
    rules.add_file(BUILT_IN, check_patterns=False)  # a test checks these, so that no run pays for it
    for path in paths:
        rules.add_file(path)
    return rules


def without_fallbacks(hits: Sequence[Hit]) -> List[Hit]:
    """Each rule once for a subject, less the fallbacks that a rule at least as severe makes needless."""
    distinct = {(hit.rule.id, hit.fact.subject): hit for hit in reversed(hits)}
    ranked = sorted(distinct.values(), key=lambda hit: (SEVERITIES.index(hit.rule.severity), hit.rule.fallback))
    said: Dict[str, str] = {}  # by subject, the rule that speaks for it
    return [
        hit for hit in ranked if said.setdefault(hit.fact.subject, hit.rule.id) == hit.rule.id or not hit.rule.fallback
    ]
