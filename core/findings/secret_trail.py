"""For the list to rotate: the file that each secret came from or went into, and the hosts that it was sent to."""

import re
from typing import Dict, List, NamedTuple, Set, Tuple

from ..results.saved_rows import Row, SessionKey, session_of
from ..secrets.known import Sighting
from ..secrets.rotation_list import RotationList
from ..shell import paths
from ..shell.interpret import commands_in
from ..shell.network import transfers
from .judge_call import CallJudge

_MAX_WAITING = 4096  # calls that have no result yet
_LONGEST_KEPT = 4096
_FILE_OF_LINE = re.compile(r"([\w./~@+-]{0,300}[./][\w.-]{1,80}):")  # as grep writes it


class _Call(NamedTuple):
    action: str
    target: str
    project: str
    notes: List[Tuple[str, str, Set[str]]]  # (fingerprint, column, names), which hold unless the call is denied


class SecretTrail:
    def __init__(self, listed: RotationList, judge: CallJudge) -> None:
        self._listed, self._judge = listed, judge
        self._waiting: Dict[Tuple[SessionKey, str], _Call] = {}

    def feed(self, row: Row, seen: List[Sighting]) -> None:
        turn = row["turn_type"]
        if turn == "tool_use":
            key = session_of(row), row["tool_use_id"]
            if key in self._waiting or len(self._waiting) >= _MAX_WAITING:
                self._settle(self._waiting.pop(key if key in self._waiting else next(iter(self._waiting))))
            notes = self._uses(row, seen) if seen and row["outcome"] != "denied" else []
            self._waiting[key] = _Call(row["action"], row["target"][:_LONGEST_KEPT], row["project_path"], notes)
        elif turn == "tool_result":
            call = self._waiting.pop((session_of(row), row["tool_use_id"]), None)
            if call and row["outcome"] != "denied":
                self._settle(call)
                for sighting in seen:
                    self._listed.note(sighting.fingerprint, "files", self._sources(call, row["text"], sighting))
        elif seen and row["action"] == "context" and re.search(r"[\\/]", row["target"]):
            for sighting in seen:  # an attached file
                self._listed.note(sighting.fingerprint, "files", _resolved([row["target"]], row["project_path"]))

    def close(self) -> None:
        while self._waiting:
            self._settle(self._waiting.popitem()[1])

    def _settle(self, call: _Call) -> None:
        for note in call.notes:
            self._listed.note(*note)

    def _sources(self, call: _Call, output: str, sighting: Sighting) -> Set[str]:
        """The file whose text an output is. If it may be any of several, they are joined by "or"."""
        named = _FILE_OF_LINE.match(output, output.rfind("\n", 0, sighting.start) + 1, sighting.start)
        if named and (call.action == "search" or re.search(r"grep |\brg ", call.target)):
            return _resolved([named.group(1)], call.project)
        if call.action == "shell":
            return {" or ".join(sorted(set(self._judge.judge("shell", call.target, call.project).reads)))}
        is_of_files = call.action in ("read", "write")
        return {" or ".join(sorted(_resolved(call.target.split("\n"), call.project)))} if is_of_files else set()

    def _uses(self, call: Row, seen: List[Sighting]) -> List[Tuple[str, str, Set[str]]]:
        action, target = call["action"], call["target"]
        if action == "write":
            files = " or ".join(sorted(_resolved(target.split("\n"), call["project_path"])))
            return [(sighting.fingerprint, "files", {files}) for sighting in seen]
        verdict = self._judge.judge(action, target, call["project_path"], call["text"], call["tool_name"])
        sent = [(host, text) for host, text in verdict.requests]
        # A sign-in header is no finding, but the key in it did go to that host.
        for command in commands_in(target).commands if action == "shell" else ():
            hosts = [paths.host_of(moved.address) for moved in transfers(command) if moved.channel == "http"]
            sent += [(host, "\n".join(command.args)) for host in hosts]
        held = {sighting.fingerprint for sighting in seen}
        found = ((one.fingerprint, host) for host, text in sent for one in self._listed.known.sightings(text))
        return [(fingerprint, "sent_to", {host}) for fingerprint, host in found if fingerprint in held]


def _resolved(names: List[str], project: str) -> Set[str]:
    return {paths.resolve(name, paths.resolve_project(project)) for name in names if name}
