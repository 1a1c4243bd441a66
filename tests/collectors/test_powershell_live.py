"""The PowerShell script on live hosts: Linux in a chroot with made-up users, and Windows by stand-ins."""

import json
import shutil
from pathlib import Path

import powershell_kit as kit
import pytest
import scripts
from doubleagent.core.formats import tzif

import live_host
import support
from collecting import history, image

# Of this machine, only its programs, PowerShell, /proc and two devices are inside.
IN_CHROOT = f"""
top=$1; mount --rbind /usr "$top/usr" && mount --rbind "$2" "$top/programs" && mount --rbind /proc "$top/proc" &&
    mount --bind /dev/null "$top/dev/null" && mount --bind /dev/urandom "$top/dev/urandom" || exit 99
shift 2
export HOME=/tmp TMPDIR=/tmp PATH=/usr/sbin:/usr/bin DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
{live_host.ENTER}
"""


def run_live(host, script, *options):
    shutil.copy(str(script), str(host / "collect.ps1"))
    installed = Path(kit.evaluate(["$PSHOME"])["$PSHOME"])
    line = [f"/programs/{installed.name}/pwsh", "-NoProfile", "-File", "/collect.ps1", *options]
    return live_host.in_namespace(IN_CHROOT, host, installed.parent, *line)


def test_a_live_linux_host(tmp_path):
    host = live_host.build(tmp_path / "host")
    live_host.check_inventory(run_live(host, scripts.PS1, "-Inventory"))
    result = run_live(host, scripts.PS1, "-p", live_host.GIVEN_PROJECT)
    live_host.check_collection(scripts.Collection(host / "cases", result))


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    files = {
        "C/Users/Alice/.Claude/history.jsonl": history("c:\\work\\APP", "D:/other", "/C/Work/Posix", "C:\\Work\\a:b"),
        "C/Users/Alice/AppData/Roaming/claude/Cache/data": "12345",
        "C/Users/Alice/AppData/Roaming/goose/settings.json": "{}",
        "C/Users/Alice/.config/goose/config.yaml": "a: b",
        "C/Users/Alice/.qwen": "-> C:\\Users\\Alice\\dotfiles\\qwen",
        "C/Users/Alice/dotfiles/qwen/settings.json": "{}",
        "C/Users/roaming": "-> \\\\server\\profiles\\roaming",
        **{f"C/Users/{name}/.claude/a": "" for name in ("Public", "TEMP.CORP", "UMFD-0", "unlisted")},
        **{f"{name}/CLAUDE.md": "" for name in ("C/Work/App", "D/other", "C/Work/Posix", "C/Work/a:b")},
        "C/Windows/System32/config/systemprofile/.ollama/history": "",
        "C/ProgramData/Docker/volumes/hermes/_data/state.db": "",
        "D/Profiles/bob.CORP/.CODEX/AUTH.JSON": "{}",
    }
    image(image(folder, live_host.SKELETON) / "drives", files)
    profiles = [
        *("%SystemDrive%\\Windows\\system32\\config\\systemprofile", "C:\\Users\\alice\\", "d:\\Profiles\\bob.CORP"),
        *("C:\\Users\\deleted", "locked", ""),
    ]
    table = "; ".join(f"S{number} = '{path}'" for number, path in enumerate(profiles))
    stand_ins = Path(__file__).with_name("made_up_windows.ps1").read_text(encoding="ascii")
    script = kit.staged(f"$Drives = '/drives'\n$Profiles = [ordered]@{{ {table} }}\n{stand_ins}")
    return scripts.Collection(folder / "cases", run_live(folder, script, "-o", "/cases"))


def test_windows_homes_come_from_the_registry_and_the_users_folder(windows):
    assert windows.summary["homes"] == [
        *("C:/Windows/System32/config/systemprofile", "C:/Users/Alice", "D:/Profiles/bob.CORP"),
        *("C:/Users/roaming", "C:/Users/unlisted"),
    ]
    assert [windows.summary[key] for key in ("hostname", "mode", "platform")] == ["DESK-7", "live", "win32"]
    assert "ProfileList\\S4: permission denied" in windows.err
    assert "profile not accessible (skipped): C:\\Users\\deleted: no such file" in windows.log
    assert "WARNING: home of roaming is not readable" in windows.err


def test_windows_paths_ignore_case_and_keep_their_drive(windows):
    assert {path: status for path, status in windows.statuses.items() if status != "collected"} == {
        "C:/Users/Alice/.qwen": "symlink",
        "C:/Users/Alice/AppData/Roaming/claude/Cache": "skipped_excluded",
        "C:/Users/roaming": "error_read",
    }
    assert sorted(name for name in windows.members if name.startswith("fs/")) == [
        "fs/C/ProgramData/Docker/volumes/hermes/_data/state.db",
        "fs/C/Users/Alice/.Claude/history.jsonl",
        "fs/C/Users/Alice/.config/goose/config.yaml",
        "fs/C/Users/Alice/.qwen/settings.json",
        "fs/C/Users/Alice/AppData/Roaming/goose/settings.json",
        "fs/C/Users/unlisted/.claude/a",
        "fs/C/Windows/System32/config/systemprofile/.ollama/history",
        "fs/C/Work/App/CLAUDE.md",
        "fs/D/Profiles/bob.CORP/.CODEX/AUTH.JSON",
        "fs/D/other/CLAUDE.md",
    ]
    assert windows.rows["D:/Profiles/bob.CORP/.CODEX/AUTH.JSON"]["secret"] is True
    assert windows.log.count("(case-insensitive filesystem), collected there\n") == 1


def test_the_analyzer_reads_a_windows_collection(windows):
    assert windows.archive.suffix == ".zip"  # there is no tar.exe
    assert support.run("verify", windows.archive).code == 0
    found = json.loads(support.run("detect", windows.archive, "--json").out)
    assert "bob.CORP" in [home["user"] for home in found["homes"]]
    zone = windows.summary["timezone"]
    assert zone["name"] == "W. Europe Standard Time"
    assert tzif.parse_rule(zone["posix"]) == tzif.parse_rule("CET-1CEST,M3.5.0,M10.5.0/3")


def test_a_cloud_placeholder_is_reported_and_never_opened(tmp_path):
    root = image(tmp_path / "image", {"home/a/.claude/history.jsonl": history("/srv"), "srv/CLAUDE.md": ""})
    code = """Wrap Read-Status
        function Read-Status { process { ($_ | Real-Read-Status) + @{ IsRemote = $_.EndsWith('.jsonl') } } }"""
    done = kit.collect(code, root)
    assert done.statuses == {"/home/a/.claude/history.jsonl": "error_copy"}
    assert done.err.count("stored in the cloud") == 3  # for the copy, for the projects that it may name, and as a gap
    assert [gap["advice"] for gap in done.summary["gaps"]] == ["download it on the host, and collect again"]


def test_what_only_windows_and_macos_would_call():
    guid = "Volume{0a1b2c3d-0000-1111-2222-333344445555}"
    link = "@{{ Kind = '{}'; FullName = '{}' }}".format
    expected = {
        r"ConvertTo-LongPath 'E:\a. ' '\\?\'": "\\\\?\\E:\\a. ",
        r"ConvertTo-LongPath '\\host\share\a' '\\?\'": r"\\?\UNC\host\share\a",
        r"ConvertTo-LongPath '\\?\GLOBALROOT\Device\Copy1' '\\?\'": r"\\?\GLOBALROOT\Device\Copy1",
        r"ConvertTo-LongPath 'E:\a' ''": r"E:\a",
        r"ConvertFrom-LongPath '\\?\UNC\host\share'": r"\\host\share",
        "Test-WindowsLink " + link("Junction", "C:/a") + " 0x410": True,
        "Test-WindowsLink " + link("SymbolicLink", "a") + " 0x1420": True,
        "Test-WindowsLink " + link("Junction", guid + "\\") + " 0x410": False,  # a profile disk
        "Test-WindowsLink " + link("", "") + " 0x420": False,  # deduplicated, or OneDrive's and on the disk
        "Test-WindowsLink " + link("denied", "") + " 0x401620": False,  # OneDrive's and not on the disk
        "Test-WindowsLink " + link("denied", "") + " 0x2416": True,  # Application Data
        "try { Test-WindowsLink " + link("denied", "") + " 0x410 } catch { Get-Reason $_ }": "permission denied",
        "0x401620, 0x400020, 0x1420, 0x420, 0x1020 | % { Test-Placeholder $_ }": [True, True, True, False, False],
        "Get-PrivateSddl S-1-5-21-7 $true": "D:P(A;OICI;FA;;;S-1-5-21-7)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)",
        "Get-PrivateSddl S-1-5-21-7 $false": "D:P(A;;FA;;;S-1-5-21-7)(A;;FA;;;SY)(A;;FA;;;BA)",
        "-330, 0, 210 | % { Format-ZoneOffset $_ }": ["-5:30", "0:00", "3:30"],
        "Format-ZoneChange ([byte[]]::new(16))": "",
        'ConvertFrom-Dscl "root  /var/root /private/var/root`nd  /Volumes/Big Disk/d`n" | % { $_.User + $_.Path }': [
            *("root/var/root", "root/private/var/root", "d/Volumes/Big Disk/d")
        ],
    }
    setup = """$script:Disk = @{ HasDrives = $true }
        function Get-LinkText($local) { $local }
        function Get-LinkType($info) {
            if ($info.Kind -eq 'denied') { throw [UnauthorizedAccessException]::new() }
            $info.Kind
        }"""
    assert kit.evaluate(list(expected), setup) == expected
