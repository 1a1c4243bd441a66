"""The account databases that name home directories: passwd, macOS Directory Services and the Windows registry."""

import ntpath
import os
import re
import sys
from typing import Any, List, Optional, Sequence, Tuple

from ..fs.root import Root, UserAccount, parse_passwd
from ..real_files import reason
from . import registry

Problems = List[Tuple[str, str]]
PROFILE_LIST = r"SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList"
# Never the caller's PATH: a collector that runs as root must not start what a user left there.
_SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin", "/run/current-system/sw/bin")
_COMMAND_SECONDS = 10  # a directory server that is down must not use up a console's time


def of_image(root: Root, problems: Problems) -> List[UserAccount]:
    return _passwd(root, problems) + _profiles(root)


def _profiles(root: Root) -> List[UserAccount]:
    """The folder's name is the user's: the registry holds only a security id, which cannot be looked up offline."""
    paths = list(registry.profiles(root).values())
    for path in paths:
        registry.warn_if_elsewhere(root, path, "a profile")
    here = (path for path in paths if not path.startswith("//") and registry.holder(root, path) is root)
    return [UserAccount(ntpath.basename(path), -1, path) for path in here]


def _passwd(root: Root, problems: Problems) -> List[UserAccount]:
    try:
        return parse_passwd(root.read_text("/etc/passwd"))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        problems.append(("/etc/passwd", reason(error)))
        return []


def live(root: Root, problems: Problems) -> List[UserAccount]:
    platform: str = sys.platform
    if platform == "win32":
        return _windows_profiles(problems)
    found = parse_passwd(output(["getent", "passwd"], problems) or "") or of_image(root, problems)
    if platform == "darwin":
        found += parse_dscl(output(["dscl", ".", "-list", "/Users", "NFSHomeDirectory"], problems) or "")
    return found


def parse_dscl(text: str) -> List[UserAccount]:
    """Lines of a name, blanks and one or more homes. A home may hold blanks, so ` /` starts the next."""
    found: List[UserAccount] = []
    for line in text.splitlines():
        name, *homes = re.split(r"\s+(?=/)", line.strip())
        found += [UserAccount(name, -1, home) for home in homes]
    return found


def output(command: Sequence[str], problems: Problems) -> Optional[str]:
    """What a system program prints; None if it is not installed or fails."""
    import subprocess

    paths = (os.path.join(folder, command[0]) for folder in _SYSTEM_FOLDERS)
    program = next((path for path in paths if os.path.isfile(path)), None)
    if program is None:
        return None
    try:
        printed = subprocess.check_output(
            [program, *command[1:]], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_COMMAND_SECONDS
        )
    except subprocess.TimeoutExpired:
        problems.append((" ".join(command), f"no answer in {_COMMAND_SECONDS} seconds"))
    except subprocess.CalledProcessError as error:
        problems.append((" ".join(command), f"exit status {error.returncode}"))
    except OSError as error:
        problems.append((" ".join(command), reason(error)))
    else:
        return printed.decode("utf-8", "surrogateescape")
    return None


def _windows_profiles(problems: Problems) -> List[UserAccount]:
    windows: Any = __import__("winreg")
    try:
        with windows.OpenKey(windows.HKEY_LOCAL_MACHINE, PROFILE_LIST) as profiles:
            ids = [windows.EnumKey(profiles, index) for index in range(windows.QueryInfoKey(profiles)[0])]
            paths = [_profile_path(windows, profiles, security_id, problems) for security_id in ids]
    except OSError as error:
        problems.append(("HKLM\\" + PROFILE_LIST, reason(error)))
        return []
    return [UserAccount(ntpath.basename(path), -1, path) for path in paths if path]


def _profile_path(windows: Any, profiles: Any, security_id: str, problems: Problems) -> str:
    try:
        with windows.OpenKey(profiles, security_id) as profile:
            path = windows.QueryValueEx(profile, "ProfileImagePath")[0]
    except FileNotFoundError:
        return ""
    except OSError as error:
        problems.append((f"HKLM\\{PROFILE_LIST}\\{security_id}", reason(error)))
        return ""
    return str(windows.ExpandEnvironmentStrings(path)).rstrip("\\") if isinstance(path, str) else ""
