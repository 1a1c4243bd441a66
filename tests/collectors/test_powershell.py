"""The PowerShell script's source and command line, and the files that it leaves."""

import json
import os
import re
import stat
import zipfile
from pathlib import Path

import awkward
import powershell_kit as kit
import pytest
import scripts
from doubleagent.core import catalog

import support
from collecting import TRANSCRIPT, history, image

CLAUDE = "home/alice/.claude/"
LOGIC = scripts.PS1.read_bytes().partition(b"# BEGIN generated")[0].decode("latin-1")
ONLY_IN_7 = [
    *("$a ? 1 : 2", "$a ?? 1", "$a ??= 1", "${a}?.Length", "${a}?[0]", "a && b", "a || b", "a &", '"$($a ?? 1)"'),
    *("function f { clean { } }", '"`e[0m"', '"`u{41}"', "0b11", "1u", "[uint]1", "if ($IsWindows) { }", "$PSStyle"),
    *("1 | ForEach-Object -Parallel { }", "Get-Content a -AsByteStream", "1 | Join-String", "Compress-Archive a b"),
    *("$a.LinkTarget", "[Convert]::ToHexString($a)", "[IO.Path]::Join('a', 'b')", "[IO.EnumerationOptions]::new()"),
    *("$a.Contains('b', $c)", "[IO.File]::Move($a, $b, $true)", "$a.Split('--')", "[Text.Encoding]::Latin1", "if ("),
    *("if ($script:IsCore) { $a ?? 1 }", "if ($script:IsCore) { } else { $a.LinkTarget }"),
    *("if (-not $script:OnUnix) { $a.LinkTarget }", "if ($script:IsCore -and $a -or $b) { $a.LinkTarget }"),
]
FINE_IN_5 = [
    *("'a ?? b && c'", "$a | ? { $_ }", "if ($script:IsCore) { $a.LinkTarget }", "[string]::Join(',', $a)"),
    "[regex]::Replace($a, 'b', 'c')",
]


@pytest.fixture
def root(tmp_path):
    return image(tmp_path / "image", {"etc/hostname": "web01", "home/alice/" + TRANSCRIPT: "{}\n"})


def five_one(*paths):
    code, out, err = scripts.execute(*kit.file_command(Path(__file__).with_name("five_one.ps1"), *paths))
    assert (code, err) == (0, "")
    return out.splitlines()


def test_it_has_nothing_that_windows_powershell_lacks():
    assert five_one(scripts.PS1) == []


def test_the_check_for_that_finds_each_kind(tmp_path):
    samples = {f"{number}.ps1": text for number, text in enumerate(ONLY_IN_7 + FINE_IN_5)}
    faults = five_one(*(support.write(tmp_path / name, text) for name, text in samples.items()))
    assert sorted({samples[fault.partition(":")[0]] for fault in faults}) == sorted(ONLY_IN_7)


def test_it_is_ascii_which_every_code_page_reads_alike():
    assert re.findall(rb"[^\n -~]", scripts.PS1.read_bytes()) == []


def test_its_logic_names_no_agent_and_evaluates_no_text():
    assert set(re.findall(r"[a-z0-9-]+", LOGIC.lower())).intersection(catalog.load().agents) == {"continue"}
    assert not re.search(r"(?i)Invoke-Expression|\biex\b|scriptblock\]|ExpandString|-TypeDefinition", LOGIC)


def test_the_files_that_it_leaves(root, tmp_path):
    out = tmp_path / "new [folder]" / "out"
    result = scripts.run(
        "pwsh", "-r", "image", "-o", "new [folder]/out", "-k", "-q", cwd=str(tmp_path), preexec_fn=lambda: os.umask(0)
    )
    done = scripts.Collection(out, result)
    stem = done.archive.name[: -len(".tar.gz")]
    assert re.fullmatch(r"web01_\d{8}T\d{6}Z_agent-artifacts", stem)
    suffixes = ["", ".collection.json", ".log", ".manifest.jsonl", ".tar.gz", ".tar.gz.sha256"]
    assert sorted(os.listdir(str(out))) == [stem + suffix for suffix in suffixes]
    assert {stat.S_IMODE(path.stat().st_mode) for path in [out, *out.rglob("*")]} == {0o600, 0o700}
    kept = {str(path.relative_to(out / stem)): path.read_bytes() for path in (out / stem).rglob("*") if path.is_file()}
    assert kept == done.members
    digest = (out / f"{stem}.tar.gz.sha256").read_text(encoding="ascii").split()[0]
    assert done.out.splitlines() == [
        "examined: 1 home, 0 projects and 0 volumes of web01",
        "collected: 1 file, 3 B",
        "agents: claude-code 1",
        f"archive: {done.archive}",
        f"sha256: {digest}",
        f"unpacked: {out / stem}",
    ]
    assert (done.err, support.run("verify", done.archive).code) == ("", 0)


def test_a_host_without_tar_gets_a_zip_of_the_same_files(tmp_path):
    top, out = awkward.build(tmp_path, invalid_names=False), tmp_path / "out"
    line, environment = kit.command("$env:PATH = '/nowhere'", "-r", top, "-o", out)
    got, want = scripts.Collection(out, scripts.execute(line, environment)), scripts.collect("python", top)
    assert got.archive.suffix == ".zip" and got.summary["archive"] == got.archive.name
    assert {path: row["sha256"] for path, row in got.rows.items()} == {p: r["sha256"] for p, r in want.rows.items()}
    assert got.rows[f"/{CLAUDE}todos/back\\slash"]["archive_path"] == f"fs/{CLAUDE}todos/back%5Cslash"
    with zipfile.ZipFile(str(got.archive)) as packed:
        assert packed.getinfo(f"fs/{CLAUDE}old").date_time == (1980, 1, 1, 0, 0, 0)
        assert packed.getinfo(f"fs/{CLAUDE}future").date_time == (2100, 1, 1, 0, 0, 0)
    assert got.rows[f"/{CLAUDE}old"]["mtime"] == 1
    assert support.run("verify", got.archive).code == 0
    found = [json.loads(support.run("detect", one.archive, "--json").out) for one in (got, want)]
    assert [found[0][key] for key in ("homes", "problems")] == [found[1][key] for key in ("homes", "problems")]


@pytest.mark.parametrize("options", [[], ["-Zip"]])
def test_a_file_too_large_for_memory(options, tmp_path):
    data = os.urandom(1 << 16) * 150
    done = scripts.collect("pwsh", image(tmp_path / "image", {CLAUDE + "large": data}), *options)
    assert done.members[f"fs/{CLAUDE}large"] == data
    assert done.archive.suffix == (".zip" if options else ".gz")


@pytest.mark.parametrize(
    "options,message",
    [
        (["-Deep"], "-Deep: not an option"),
        (["stray"], "stray: not an option"),
        (["-MaxSeconds", "1.5"], "-MaxSeconds: '1.5' is not a whole number"),
        (["-u", ","], "-Users: no user is named"),
        (["-p", "image/missing"], "image/missing: no such file or directory"),
        (["-p", "image/etc/hostname"], "image/etc/hostname: not a directory"),
        (["-p", "."], ".: not inside image"),
        (["-o", "image/etc/hostname"], "image/etc/hostname: not a directory"),
        (["-r", ""], "-Root: no directory is named"),
        (["-r", "missing"], "missing: no such file or directory"),
        (["-r", "image/etc/hostname"], "image/etc/hostname: not a directory; mount or unpack"),
    ],
)
def test_bad_usage_names_the_cause_and_writes_nothing(options, message, root, tmp_path):
    # Should a check fail, the run must still not reach this machine's homes.
    guard = "function Get-Account { if ($script:Disk.IsLive) { throw 'live' } }"
    line = kit.command(guard, *([] if "-r" in options else ["-r", "image"]), *options)
    code, out, err = scripts.execute(*line, cwd=str(tmp_path))
    assert (code, out, os.listdir(str(tmp_path))) == (2, "", ["image"])
    assert err.startswith(f"error: {message}")


def test_lists_of_users_and_projects(tmp_path):
    files = [f"{name}/CLAUDE.md" for name in ("srv/a", "srv/b", "srv/c,d")]
    files += [f"home/{name}/.claude/settings.json" for name in ("0", "Count", "count", "other")]
    top = image(tmp_path / "image", dict.fromkeys(files, "{}"))
    done = scripts.collect("pwsh", top, "-u", "0, count,nobody", "-p", f"{top}/srv/a,{top}/srv/b")
    assert (done.summary["users"], done.summary["projects"]) == (["0", "count"], ["/srv/a", "/srv/b"])
    assert "WARNING: -Users nobody: no home was found" in done.err
    options = ["-p", top / "srv/c,d"]
    assert scripts.collect("pwsh", top, *options).summary["projects"] == ["/srv/c,d"]
    assert scripts.inventory("pwsh", top, *options) == scripts.inventory("python", top, *options)


def test_an_inventory_writes_nothing(root, tmp_path):
    code, out, err = scripts.run("pwsh", "-Inventory", "-r", root, "-o", "out", "-k", cwd=str(tmp_path))
    assert (code, len(out.splitlines()), os.listdir(str(tmp_path))) == (0, 2, ["image"])
    assert "NOTE: -Inventory writes nothing; -OutputDir out ignored\n" in err


def test_an_empty_image_gives_an_empty_collection_and_a_warning(tmp_path):
    done = scripts.collect("pwsh", tmp_path, "-q")
    assert (done.listed, done.summary["homes"]) == ([], [])
    assert done.err.startswith("WARNING: no home was found under")


def test_its_own_output_is_never_taken(root):
    out = root / CLAUDE / "cases"
    first, second = (scripts.Collection(out, scripts.run("pwsh", "-r", root, "-o", out)) for _ in range(2))
    assert list(first.rows) == list(second.rows) == ["/home/alice/" + TRANSCRIPT]
    assert "left out 5 files of earlier collections" in second.err


def test_evidence_cannot_write_to_the_terminal(tmp_path):
    done = scripts.collect("pwsh", image(tmp_path / "image", {"home/a\x1b[2J\nsha256: 0/.claude/a": ""}))
    assert "home of a\\u001b[2J\\nsha256: 0:" in done.err
    assert "\x1b" not in done.out + done.err + done.log


def test_as_a_script_block_with_windows_line_ends_in_a_turkish_session(tmp_path):
    top = image(tmp_path / "image", {"Users/IDA/.CLAUDE/HISTORY.JSONL": history("/srv"), "srv/CLAUDE.md": ""})
    copy = support.write(tmp_path / "copy.ps1", scripts.PS1.read_bytes().replace(b"\n", b"\r\n"))
    caller = support.write(
        tmp_path / "caller.ps1",
        "[Globalization.CultureInfo]::CurrentCulture = 'tr-TR'\n"
        "& ([scriptblock]::Create([IO.File]::ReadAllText($args[0]))) -Root $args[1] -OutputDir $args[2] -Users ida",
    )
    done = scripts.Collection(tmp_path / "out", scripts.execute(*kit.file_command(caller, copy, top, tmp_path / "out")))
    assert done.statuses == dict.fromkeys(["/Users/IDA/.CLAUDE/HISTORY.JSONL", "/srv/CLAUDE.md"], "collected")


def test_constrained_language_mode_gets_a_clear_message(root, tmp_path):
    code = f"$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; & '{scripts.PS1}' -r '{root}'"
    line = [support.need("pwsh"), "-NoProfile", "-Command", code + "; exit $LASTEXITCODE"]
    result = scripts.execute(line, dict(os.environ), cwd=str(tmp_path))
    assert (result.code, result.out, os.listdir(str(tmp_path))) == (2, "", ["image"])
    assert "Constrained Language Mode blocks" in result.err
