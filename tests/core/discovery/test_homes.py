"""Home discovery. The macOS and Windows sources are stand-ins with the documented shapes."""

import contextlib
import sys
import types

import pytest
from doubleagent.core.discovery import accounts, homes
from doubleagent.core.fs.root import Root

import support
from collecting import image

DSCL = """_www                     /Library/WebServer
ann                      /Users/ann
bo                       /Volumes/Big Disk/bo
nobody                   /var/empty
root                     /var/root /private/var/root
"""


def found(top, live=False):
    return [(home.user, home.path) for home in homes.find(Root(str(top), live=live)).homes]


def test_passwd_then_the_conventional_places(tmp_path):
    folders = [
        "home/alice",
        "home/zed",
        "Users/mac",
        "root",
        "var/root",
        "usr/home/bsd",
        "export/home/sun",
        "var/ollama",
    ]
    passwd = {"ollama": "/var/ollama", "al": "/home/alice/", "gone": "/home/gone", "empty": ""}
    assert found(image(tmp_path, {**dict.fromkeys(folders), "home/file": "x"}, passwd)) == [
        ("ollama", "/var/ollama"),
        ("al", "/home/alice"),
        ("zed", "/home/zed"),
        ("mac", "/Users/mac"),
        ("root", "/root"),
        ("root", "/var/root"),
        ("bsd", "/usr/home/bsd"),
        ("sun", "/export/home/sun"),
    ]


def test_system_paths_and_shared_profiles_are_dropped(tmp_path):
    system = ["/", "/bin", "/usr/sbin", "/dev", "/proc", "/nonexistent", "/var/empty"]
    profiles = ["Shared", "PUBLIC", "Default User", "All Users", "defaultuser0", "UMFD-1", "DWM-2.X", "TEMP.HOST"]
    folders = [path[1:] for path in system] + [f"Users/{name}" for name in (*profiles, "temperance")] + ["home/public"]
    top = image(tmp_path, dict.fromkeys(folders), {f"u{number}": path for number, path in enumerate(system)})
    assert found(top) == [("public", "/home/public"), ("temperance", "/Users/temperance")]


@pytest.mark.posix("a symbolic link on disk")
def test_a_home_behind_a_link_is_one_home(tmp_path):
    top = image(tmp_path, {"home": "-> /var/home", "var/home/alice": None}, {"alice": "/home/alice"})
    assert found(top) == [("alice", "/var/home/alice")]


def test_a_home_answers_to_each_of_its_names(tmp_path):
    top = image(tmp_path, {"home/alice": None, "Users/Bob": None}, {"al": "/home/alice"})
    every = homes.find(Root(str(top))).homes
    assert [home.user for home in homes.select(every, ["alice", "bob"])] == ["al", "Bob"]
    assert homes.select(every, ["ALICE"]) == []


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setattr(accounts, "_SYSTEM_FOLDERS", (str(tmp_path / "bin"),))
    return lambda name, body: support.write(tmp_path / "bin" / name, f"#!/bin/sh\n{body}\n").chmod(0o755)


@pytest.mark.posix("a shell script in place of getent")
def test_getent_knows_more_than_passwd(tmp_path, programs):
    top = image(tmp_path / "image", {"net/ldap": None, "net/local": None}, {"local": "/net/local"})
    programs("getent", "echo ldap:x:9:9::/net/ldap:/bin/sh; echo local:x:8:8::/net/local:/bin/sh")
    assert found(top, live=True) == [("ldap", "/net/ldap"), ("local", "/net/local")]
    programs("getent", "exit 3")
    result = homes.find(Root(str(top), live=True))
    assert ([home.user for home in result.homes], result.problems) == (["local"], [("getent passwd", "exit status 3")])


@pytest.mark.posix("a shell script in place of dscl")
def test_macos_asks_directory_services(tmp_path, programs, monkeypatch):
    files = {"Users/ann": None, "Volumes/Big Disk/bo": None, "private/var/root": None, "private/var/empty": None}
    top = image(tmp_path / "image", {**files, "var": "-> private/var"})
    programs("dscl", f"[ \"$*\" = '. -list /Users NFSHomeDirectory' ] && printf %s '{DSCL}'")
    monkeypatch.setattr(accounts, "sys", types.SimpleNamespace(platform="darwin"))
    assert found(top, live=True) == [
        ("ann", "/Users/ann"),
        ("bo", "/Volumes/Big Disk/bo"),
        ("root", "/private/var/root"),
    ]


class Registry:
    HKEY_LOCAL_MACHINE = "HKLM"
    profiles = {
        "S-1-5-18": "%systemroot%\\system32\\config\\systemprofile",
        "S-1-5-21-1-1001": "D:\\Profiles\\carol\\",
        "S-1-5-21-1-1002": "C:\\Users\\deleted",
        "S-1-5-21-1-1003": FileNotFoundError(2, "The system cannot find the file specified"),
        "S-1-5-21-1-1004": PermissionError(13, "Access is denied"),
    }

    @contextlib.contextmanager
    def OpenKey(self, parent, name):
        assert name in self.profiles or (parent, name) == ("HKLM", accounts.PROFILE_LIST)
        yield name

    def QueryInfoKey(self, key):
        return len(self.profiles), 0, 0

    def EnumKey(self, key, index):
        return sorted(self.profiles)[index]

    def QueryValueEx(self, key, name):
        assert name == "ProfileImagePath"
        if isinstance(self.profiles[key], OSError):
            raise self.profiles[key]
        return self.profiles[key], 2

    def ExpandEnvironmentStrings(self, text):
        return text.replace("%systemroot%", "C:\\Windows")


def test_windows_reads_the_profile_list(tmp_path, monkeypatch):
    top = image(tmp_path, {"C/Windows/System32/config/systemprofile": None, "D/Profiles/carol": None})
    monkeypatch.setitem(sys.modules, "winreg", Registry())
    monkeypatch.setattr(accounts, "sys", types.SimpleNamespace(platform="win32"))
    root = Root(str(top))
    root.live = True  # only now, or on Windows its drives would be this machine's
    result = homes.find(root)
    assert [(home.user, home.path) for home in result.homes] == [
        ("systemprofile", "/C/Windows/System32/config/systemprofile"),
        ("carol", "/D/Profiles/carol"),
    ]
    assert result.problems == [(f"HKLM\\{accounts.PROFILE_LIST}\\S-1-5-21-1-1004", "access is denied")]
