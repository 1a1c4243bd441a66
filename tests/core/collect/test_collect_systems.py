"""What Windows and macOS ask of `collect`. What neither Linux nor Wine can make is staged with stand-ins."""

import errno
import json
import os
import stat
import types

import pytest
from doubleagent.core import catalog, outputs, real_files, windows
from doubleagent.core.discovery import homes, systems
from doubleagent.core.fs import os_files
from doubleagent.core.fs.root import Root
from doubleagent.core.survey import project_scan

import doubleagent
import support
from collecting import collect, history, image, inventory

DATA = "/System/Volumes/Data"
APP = "Users/ann/Downloads/app/CLAUDE.md"
FILES = {
    "Users/ann/.claude/history.jsonl": history("/Users/ann/Downloads/app", "/tmp/job"),
    "Users/ann/.codex/config.toml": "",
    APP: "",
    "private/tmp/job/AGENTS.md": "",
    "private/var/root/.claude/history.jsonl": history("/gone"),
}
DEEP = {
    "opt/work/.aider.chat.history.md": "",
    "private/tmp/claude-501/a.txt": "",
    "Library/Application Support/ClaudeCode/managed-settings.json": "{}",
}
VOLUME = "\\\\?\\Volume{0a1b2c3d-0000-1111-2222-333344445555}\\"


def ends(local, name):
    return str(local).replace(os.sep, "/").endswith("/" + name)


class Changed(tuple):
    """A status with fields that this system would not give it."""


def changed(status, **fields):
    made = Changed(status)
    vars(made).update({name: getattr(status, name) for name in dir(status) if name.startswith("st_")}, **fields)
    return made


@pytest.mark.parametrize("data", ["", DATA])
def test_deep_reaches_all_of_a_data_volume(data, tmp_path):
    image(tmp_path / data[1:], {**FILES, **DEEP})
    done = collect(image(tmp_path, {"Users": None}), "--deep")
    assert done.statuses == {f"{data}/{name}": "collected" for name in (*FILES, *DEEP)}
    assert done.pick(f"{data}/private/var/root/.claude/history.jsonl", "user") == ("root",)


@pytest.mark.parametrize("data", ["", DATA])
def test_a_loose_data_volume_gives_its_homes_and_projects(data, tmp_path):
    image(tmp_path / data[1:], {**FILES, "Users/Shared": None})
    found = json.loads(support.run("detect", image(tmp_path, {"Users": None}), "--json").out)
    assert {home["user"] for home in found["homes"]} == {"ann", "root"}
    assert {project["path"]: project["users"] for project in found["projects"]} == {
        f"{data}/Users/ann/Downloads/app": ["ann"],
        f"{data}/private/tmp/job": ["ann"],
    }


def test_firmlinks_give_no_home_twice(tmp_path, monkeypatch):
    image(tmp_path / DATA[1:], FILES)
    root, real = Root(str(image(tmp_path, FILES))), os.lstat
    assert len(homes.find(root).homes) == 4  # copies may differ, so both are kept
    monkeypatch.setattr(os, "lstat", lambda path: real(path.replace(DATA.replace("/", os.sep) + os.sep, os.sep)))
    assert [home.path for home in homes.find(root).homes] == ["/Users/ann", "/private/var/root"]
    assert systems.tops(root) == [root.top]


@pytest.mark.parametrize(
    "folder,path", [("Users/ann/.codex", "/Users/ann/.codex"), ("Users/ann/Downloads", "/Users/ann/Downloads/app")]
)
def test_a_folder_that_macos_protects_is_a_warning_even_when_quiet(folder, path, tmp_path, monkeypatch):
    def refusing(method, is_refused):
        real = getattr(Root, method)

        def call(self, local):
            if is_refused(local):
                raise PermissionError(errno.EPERM, "Operation not permitted")
            return real(self, local)

        monkeypatch.setattr(Root, method, call)

    root = image(tmp_path, FILES)
    refusing("listdir", lambda local: ends(local, folder))
    refusing("lstat", lambda local: ends(os.path.dirname(local), folder))
    warning = f"WARNING: the home of ann was not read in full: {path}: operation not permitted; on macOS, give Full"
    done = collect(root, "-q")
    for said in (done.err, inventory(root, "-q")[1], "\n".join(done.summary["notes"])):
        assert said.count(warning) == said.count("not read in full") == 1


def put_in_cloud(monkeypatch, folder, mark):
    """Make a folder look like a placeholder, and fail the test if it is opened or a name in it is asked for."""

    def watch(name):
        real = getattr(os, name)

        def call(path, *more, **named):
            assert not ends(os.path.dirname(str(path)), folder)
            if not ends(path, folder):
                return real(path, *more, **named)
            assert name == "lstat"
            return changed(real(path), **mark)

        monkeypatch.setattr(os, name, call)

    monkeypatch.setattr(os_files, "_HAS_PLACEHOLDERS", True)
    for name in ("lstat", "open", "listdir", "scandir"):
        watch(name)


@pytest.mark.parametrize("command", ["detect", "timeline"])
def test_reading_a_loose_tree_fetches_no_folder_from_the_cloud(command, tmp_path, monkeypatch):
    root = image(tmp_path / "image", FILES)
    put_in_cloud(monkeypatch, "Users/ann/.codex", {"st_flags": 0x40000000})
    problems = support.Timeline(root).problems if command == "timeline" else doubleagent.detect(root)["problems"]
    assert problems == [f"{root / 'Users/ann/.codex'}: stored in the cloud, not on this disk"]


def test_a_root_whose_links_the_system_cannot_resolve_is_collected(tmp_path, monkeypatch):
    def too_long(path):
        raise OSError(errno.ENAMETOOLONG, "File name too long")

    root, out = image(tmp_path / "image", FILES), tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "realpath", too_long)
        patch.setattr(os.path, "samestat", lambda *_: False)
        done = collect(root, out=out)
    assert done.statuses == {"/" + name: "collected" for name in FILES}


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400010}, {"st_flags": 0x40000000}])
@pytest.mark.parametrize(
    "folder,lost", [("Users/ann/.codex", "Users/ann/.codex/config.toml"), ("Users/ann/Downloads", APP)]
)
def test_a_folder_in_the_cloud_is_never_looked_into(folder, lost, mark, tmp_path, monkeypatch):
    root = image(tmp_path, FILES)
    put_in_cloud(monkeypatch, folder, mark)
    done = collect(root, "-q", "--deep")
    expected = {"/" + name: "collected" for name in FILES if name != lost}
    assert done.statuses == (expected if lost == APP else {**expected, "/" + folder: "error_read"})
    assert done.err.count("stored in the cloud, not on this disk; nothing was downloaded") == 1
    assert {gap["advice"] for gap in done.summary["gaps"]} == {"download it on the host, and collect again"}


def test_a_file_in_the_cloud_gets_a_row_and_a_warning(tmp_path, monkeypatch):
    name = "Users/ann/.claude/history.jsonl"
    root = image(tmp_path, FILES)
    monkeypatch.setattr(real_files, "is_placeholder", lambda status: status.st_size == len(FILES[name]))
    if not support.WINDOWS:
        monkeypatch.setattr(real_files, "sys", types.SimpleNamespace(platform="darwin"))
    done = collect(root, "-q")
    assert done.pick("/" + name, "status", "error") == ("error_copy", "stored in the cloud, not on this disk")
    assert done.err.count(f"the home of ann was not read in full: /{name}: stored in the cloud") == 1
    assert "/" + APP not in done.rows  # only that file names the project


@pytest.mark.parametrize("method,status", [("listdir", "error_read"), ("lstat", "error_copy")])
def test_a_file_that_vanishes_costs_only_itself(method, status, tmp_path, monkeypatch):
    name = "Users/ann/.codex/config.toml"
    root, real = image(tmp_path, FILES), getattr(Root, method)

    def then_delete(self, local):
        answer = real(self, local)
        if ends(local, os.path.dirname(name) if method == "listdir" else name) and (root / name).exists():
            (root / name).unlink()
        return answer

    monkeypatch.setattr(Root, method, then_delete)
    done = collect(root)
    assert done.statuses == {**{"/" + other: "collected" for other in FILES}, "/" + name: status}
    assert done.pick("/" + name, "error") == ("no such file or directory",)


def test_windows_invents_no_mode_or_owner(tmp_path):
    root = image(tmp_path, FILES)
    known = (root / APP).stat()
    expected = ("", 0, 0) if support.WINDOWS else (f"{stat.S_IMODE(known.st_mode):o}", known.st_uid, known.st_gid)
    assert collect(root).pick("/" + APP, "mode", "uid", "gid") == expected


def test_output_and_its_copy_may_have_long_paths(tmp_path):
    out = os.path.join(str(tmp_path), *["o" * 90] * 3)
    result = support.run("collect", "-r", image(tmp_path / "image", FILES), "-o", out, "-k", "-q")
    try:
        assert result.code == 0, result.err
        copy = result.out.splitlines()[-1][len("unpacked: ") :]
        assert os.path.dirname(copy) == out
        assert os.path.isfile(windows.extended(f"{copy}/fs/{APP}"))
        assert len(os.listdir(windows.extended(out))) == 6
    finally:
        outputs.remove_tree(str(tmp_path / ("o" * 90)))


class Drives(Root):
    """A live Windows host whose drives are the folders `C`, `D` and so on of one directory."""

    def __init__(self, folder):
        super().__init__(str(folder / "C"), live=True)
        self._all = Root(str(folder))

    def _drive(self, letter):
        return self._all.child(self._all.top, letter)

    def host_path(self, local):
        path = self._all.host_path(local)
        return f"{path[1]}:/{path[3:]}"


def test_every_fixed_drive_is_searched(tmp_path, monkeypatch):
    marked = ["C/dev/a", "D/lib", "D/work/b", "C/Windows/c", "D/Program Files/d", "D/dev/node_modules/e", "E/f"]
    root, said = Drives(image(tmp_path, {f"{path}/.crush/a": "" for path in marked})), []
    monkeypatch.setattr(systems, "drives", lambda: {"C:": "fixed", "D:": "fixed", "E:": "removable"})
    found = project_scan.marked(root, catalog.load(), problem=lambda *words: said.append(words))
    assert [root.host_path(local) for local in found] == ["C:/dev/a", "D:/lib", "D:/work/b"]
    assert said == [("E:/", "not a fixed drive (removable); not searched for projects")]


def test_windows_own_temp_folder_is_found_in_any_case(tmp_path):
    done = collect(image(tmp_path, {"WINDOWS/system32": None, "WINDOWS/TEMP/claude/a.txt": ""}), "--deep")
    assert done.statuses == {"/WINDOWS/TEMP/claude/a.txt": "collected"}


def test_a_live_host_starts_at_its_system_drive(monkeypatch):
    monkeypatch.setenv("SYSTEMDRIVE", "W:")
    assert systems.live_top() == ("W:\\" if support.WINDOWS else "/")


@pytest.fixture
def junctions(monkeypatch):
    """Makes the folders that it is given look like junctions with these texts."""
    texts, lstat = {}, os.lstat

    def text_of(self, local):
        return next((text for name, text in texts.items() if ends(local, name)), None)

    def marking(local, **named):
        status = lstat(local, **named)
        return changed(status, st_file_attributes=0x410, st_reparse_tag=0xA0000003) if text_of(None, local) else status

    monkeypatch.setattr(os_files.OsFileSystem, "link_text", text_of)
    monkeypatch.setattr(os, "lstat", marking)
    return texts


def test_a_profile_that_is_a_mount_point_is_read_live_and_reported_in_an_image(tmp_path, junctions, monkeypatch):
    root = image(tmp_path, {"Users/ann/again": None})
    junctions.update({"Users/ann": VOLUME, "ann/again": VOLUME})
    (home,) = homes.find(Root(str(root))).homes
    assert (home.path, home.error) == ("/Users/ann", "another volume is mounted on it")
    disk = Root(Root(str(root)).top, fs=os_files.OsFileSystem(enters_mounts=True))
    (home,) = homes.find(disk).homes
    assert (home.path, home.error) == ("/Users/ann", "")
    assert real_files.is_link(disk.lstat(disk.local("/Users/ann/again")))  # or a walk would never end


def test_a_live_profile_that_leads_to_a_share_is_reported(tmp_path, junctions, monkeypatch):
    monkeypatch.setattr(homes.accounts, "live", lambda root, problems: [])
    junctions["Users/ann"] = share = "\\\\?\\UNC\\files\\ann"
    (home,) = homes.find(Drives(image(tmp_path, {"C/Users/ann": None}))).homes
    assert (home.path, home.error) == ("C:/Users/ann", f"a link to {share}, which cannot be followed")
