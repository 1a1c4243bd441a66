"""The folder that `-o` names: one run at a time writes there, and its files replace earlier ones all or not at all."""

import contextlib
import os
import re
import sys
from typing import Iterable, Iterator, List, Sequence

from ..errors import Fatal
from ..outputs import create_private, remove_tree, work_directory
from ..real_files import reason
from ..windows import extended

_LOCK, _STAGING, _SET_ASIDE = ".doubleagent-lock", ".doubleagent-partial-", ".doubleagent-replaced"
_BUSY = "another run is writing there; wait for it, or give -o another folder"
# Every file that any run may write, and what SQLite leaves beside one.
_OUTPUT = re.compile(
    r"(?:timeline|sessions|timesketch|findings|files|edits|installed|components|ioc_hits)\.jsonl|inventory\.json|report\.html"
    r"|summary\.md|(?:secrets|verdicts-unmatched|findings|files|components|timeline)(?:-\d+)?\.csv"
    r"|timeline\.(?:body|sqlite(?:-wal|-shm|-journal)?)"
)


class OutputFolder:
    """Outputs are written in `staging`, and `publish` moves them into place."""

    def __init__(self, given: str, staging: str) -> None:
        self.given, self.staging = given, staging
        self._top = extended(given)

    def names(self) -> List[str]:
        return sorted(os.listdir(self._top))

    def outputs(self) -> List[str]:
        return list(filter(_OUTPUT.fullmatch, self.names()))

    def check(self, names: Iterable[str]) -> None:
        """Raise Fatal if one of these could not be replaced, so that a run can fail before any work."""
        for name in set(names).intersection(self.names()):
            path = os.path.join(self._top, name)
            if os.path.isdir(path):
                raise Fatal(f"{os.path.join(self.given, name)}: is a directory")
            self._move(name, self._top, self._top)  # changes nothing, but Windows refuses it while Excel has the file

    def publish(self, removing: Sequence[str] = ()) -> List[str]:
        """Returns the names of the new files. The earlier ones step aside first, so that they can come back."""
        names, aside = sorted(os.listdir(self.staging)), os.path.join(self._top, _SET_ASIDE)
        self.check(names)
        os.mkdir(aside, 0o700)
        try:
            for name in {*names, *removing}.intersection(self.names()):
                self._move(name, self._top, aside)
            for name in names:
                self._move(name, self.staging, self._top)
        except BaseException:
            for name in set(names).difference(os.listdir(self.staging)):
                os.unlink(os.path.join(self._top, name))
            _bring_back(self._top)
            raise
        os.rename(aside, os.path.join(self.staging, _SET_ASIDE))  # from here on, they go with the staging folder
        return names

    def _move(self, name: str, source: str, target: str) -> None:
        try:
            os.replace(os.path.join(source, name), os.path.join(target, name))
        except OSError as error:
            raise Fatal(f"{os.path.join(self.given, name)}: {reason(error)}; no output was replaced") from error


@contextlib.contextmanager
def claim(given: str) -> Iterator[OutputFolder]:
    """Make the folder and keep other runs out of it. It goes again if it was new and the run leaves nothing there."""
    if not given:
        raise Fatal("-o: no directory is named")
    top = extended(given)
    with contextlib.ExitStack() as stack:
        try:
            if not os.path.isdir(top):
                os.makedirs(top, mode=0o700, exist_ok=True)
                stack.callback(_remove_if_empty, top)
            if stack.enter_context(_lock(os.path.join(top, _LOCK))):
                _clear_up_after_a_killed_run(top)
        except FileExistsError as error:
            raise Fatal(f"{given}: not a directory") from error
        except BlockingIOError as error:
            raise Fatal(f"{given}: {_BUSY}") from error
        except OSError as error:
            raise Fatal(f"{given}: {reason(error)}") from error
        yield OutputFolder(given, stack.enter_context(work_directory(given, _STAGING)))


# A lock yields whether it is held, or raises BlockingIOError if it is another's. It ends with its process.
if sys.platform == "win32":

    @contextlib.contextmanager
    def _lock(path: str) -> Iterator[bool]:
        """Windows removes no file that is open, so holding one open is the lock."""
        with contextlib.suppress(OSError):
            os.unlink(path)
        try:
            file = create_private(path)
        except FileExistsError:
            raise BlockingIOError from None
        try:
            yield True
        finally:
            file.close()
            with contextlib.suppress(OSError):
                os.unlink(path)

else:

    @contextlib.contextmanager
    def _lock(path: str) -> Iterator[bool]:
        import fcntl

        with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_held = True
            except BlockingIOError:
                raise
            except OSError:  # some network shares have no locks
                is_held = False
            if not os.fstat(file.fileno()).st_nlink:  # its last holder has just removed it
                raise BlockingIOError
            try:
                yield is_held
            finally:
                with contextlib.suppress(OSError):
                    os.unlink(path)


def _clear_up_after_a_killed_run(top: str) -> None:
    for name in os.listdir(top):
        if name.startswith(_STAGING):
            remove_tree(os.path.join(top, name))
        elif name == _SET_ASIDE:
            _bring_back(top)


def _bring_back(top: str) -> None:
    aside = os.path.join(top, _SET_ASIDE)
    for name in os.listdir(aside):
        os.replace(os.path.join(aside, name), os.path.join(top, name))
    os.rmdir(aside)


def _remove_if_empty(top: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(top)
