"""The PowerShell script when things go wrong: nothing is lost in silence, and nothing unfinished looks finished."""

import fcntl
import os
import signal
import subprocess

import powershell_kit as kit
import pytest
import scripts

import live_host
import support
from collecting import TRANSCRIPT, history, image
from made_up_evidence import gaps_of

CLAUDE = "home/alice/.claude/"
STOPPED_CLOCK = "$script:Clock = @{ Elapsed = @{ TotalSeconds = 0 } }\n"


def on_opening(action):
    """Stand-in code that runs `action` just after each file `$local` is opened as `$stream`."""
    return f"""Wrap Open-Shared
        function Open-Shared {{ process {{ $local = $_; $stream = $_ | Real-Open-Shared; {action}; $stream }} }}"""


def on_a_small_disk(size, root, out, *options):
    return live_host.on_a_small_disk(size, out, *scripts.command("pwsh", "-q", "-r", root, "-o", out, *options))


@pytest.mark.parametrize(
    "size,each,options", [("4k", 1, []), ("1m", 2 << 20, []), ("1m", 9 << 20, []), ("1m", 2 << 20, ["-Zip"])]
)
def test_a_full_disk_is_an_error_that_leaves_nothing(size, each, options, tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "a": os.urandom(each)})
    code, out, err = on_a_small_disk(size, root, tmp_path / "out", *options)
    assert (code, out) == (2, "")
    assert err == (
        f"error: {tmp_path}/out: no space left on device; no collection was written;"
        " give -OutputDir a folder on another disk\n"
    )


def test_no_room_for_the_unpacked_copy_does_not_cost_the_archive(tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "a": bytes(2 << 20)})
    code, out, err = on_a_small_disk("1m", root, tmp_path / "out", "-k")
    assert code == 2 and "the archive is complete, but -KeepStaging left no copy" in err
    assert len([line for line in out.splitlines() if "_agent-artifacts." in line and "/" not in line]) == 5


def test_an_interrupt_leaves_nothing(tmp_path):
    root, out = image(tmp_path / "image", {CLAUDE + "a": "a"}), tmp_path / "out"
    stall = on_opening("if ($local.EndsWith('/a')) { [Console]::WriteLine('copying'); Start-Sleep 120 }")
    line, environment = kit.command(stall, "-q", "-r", root, "-o", out)
    child = subprocess.Popen(
        line, env=environment, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert child.stdout.readline() == b"copying\n"
    child.send_signal(signal.SIGINT)
    child.communicate(timeout=100)
    assert (child.returncode, os.listdir(str(out))) == (130, [])


def test_a_file_that_its_agent_has_locked_is_taken(tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "history.jsonl": history("/srv"), "srv/CLAUDE.md": ""})
    with (root / CLAUDE / "history.jsonl").open("ab") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        done = scripts.collect("pwsh", root)
    assert done.statuses == {f"/{CLAUDE}history.jsonl": "collected", "/srv/CLAUDE.md": "collected"}


def test_a_name_that_dotnet_cannot_open_is_reported(tmp_path):
    names = [CLAUDE + "a\udcff", CLAUDE + "a\udcfe", CLAUDE + "b\udcff", CLAUDE + "b\ufffd", "home/\udcff/.claude/a"]
    done = scripts.collect("pwsh", image(tmp_path / "image", dict.fromkeys(names, "")))
    assert sorted(row["status"] for row in done.listed) == ["collected"] + ["error_read"] * 4
    assert all("not UTF-8" in row["error"] for row in done.listed if row["status"] == "error_read")
    assert "WARNING: 4 paths could not be read" in done.err


def test_files_that_change_or_fail_while_they_are_read(tmp_path):
    root = image(tmp_path / "image", {CLAUDE + name: "0123456789" for name in ("grows", "shrinks", "torn", "bad")})
    action = """
        $length = @{ grows = 4; shrinks = 20; torn = 10; bad = 10 }[$local.Split('/')[-1]]
        if ($length) {
            $stream = [pscustomobject]@{ Length = $length; Real = $stream; Name = $local.Split('/')[-1] }
            $stream | Add-Member ScriptMethod Dispose { $this.Real.Dispose() }
            $stream | Add-Member ScriptMethod Read {
                if ($this.Name -eq 'bad' -or ($this.Name -eq 'torn' -and $this.Real.Position)) {
                    throw [IO.IOException]::new('', 5)
                }
                $this.Real.Read($args[0], 0, [Math]::Min(6, $args[2]))
            }
        }"""
    done = kit.collect(on_opening(action), root)
    assert {path.split("/")[-1]: (row["status"], row["size"], row["error"]) for path, row in done.rows.items()} == {
        "grows": ("collected", 4, ""),
        "shrinks": ("collected", 10, "10 of 20 bytes: the file shrank while it was read"),
        "torn": ("collected", 6, "6 of 10 bytes: input/output error"),
        "bad": ("error_copy", 10, "input/output error"),
    }
    assert done.err.count("WARNING") == 3


def test_a_file_that_waited_and_became_a_fifo_or_a_link_is_not_opened(tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "fifo": "1", CLAUDE + "link": "1", "home/alice/" + TRANSCRIPT: "{}"})
    os.mkfifo(str(tmp_path / "fifo"))
    (tmp_path / "link").symlink_to(support.write(tmp_path / "outside", "outside"))
    swap = f"if ($local.EndsWith('s1.jsonl')) {{ mv '{tmp_path}/fifo' '{tmp_path}/link' '{root / CLAUDE}' }}"
    done = kit.collect(STOPPED_CLOCK + on_opening(swap), root, "-MaxSeconds", 100)
    assert [done.rows[f"/{CLAUDE}{name}"]["error"] for name in ("fifo", "link")] == ["no longer a regular file"] * 2


@pytest.mark.parametrize("changes,content,error", [(1, b"db+", ""), (9, b"db++", "the database changed")])
def test_a_database_that_changes_is_copied_again(changes, content, error, tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "s.db": "db", CLAUDE + "s.db-wal": "wal"})
    checkpoint = f"""if ($local.EndsWith('-wal') -and $script:Changes++ -lt {changes}) {{
        [IO.File]::AppendAllText($local.Replace('-wal', ''), '+') }}"""
    done = kit.collect("$script:Changes = 0\n" + on_opening(checkpoint), root)
    assert (done.members[f"fs/{CLAUDE}s.db"], done.members[f"fs/{CLAUDE}s.db-wal"]) == (content, b"wal")
    assert done.rows[f"/{CLAUDE}s.db"]["error"][:20] == error


def test_options_that_cost_conversations_say_so(tmp_path):
    files = {"home/alice/.local/share/opencode/opencode.db": "db", "home/alice/" + TRANSCRIPT: bytes(2 << 20)}
    done = scripts.collect("pwsh", image(tmp_path / "image", files), "-q", "-NoSecrets", "-MaxFileSizeMB", 1)
    assert "WARNING: CONVERSATIONS MAY BE MISSING: /home/alice/.claude/projects/" in done.err
    assert "WARNING: -NoSecrets left out /home/alice/.local/share/opencode/opencode.db" in done.err


def test_a_time_budget_takes_transcripts_first(tmp_path):
    files = {CLAUDE + name: "1" for name in ("a.txt", "b.txt", "z.jsonl", "worktrees/w/file")}
    root = image(tmp_path / "image", {**files, "home/bob/" + TRANSCRIPT: "{}"})
    ten_seconds_a_file = STOPPED_CLOCK + on_opening("$script:Clock.Elapsed.TotalSeconds += 10")
    done = kit.collect(ten_seconds_a_file, root, "-MaxSeconds", 25, "-NoProjects")
    assert [(row["path"].split("/")[-1], row["status"]) for row in done.listed] == [
        *(("z.jsonl", "collected"), ("s1.jsonl", "collected"), ("a.txt", "collected")),
        *(("b.txt", "skipped_time"), ("worktrees", "skipped_excluded")),
    ]
    assert done.listed[-1]["error"] == "-MaxSeconds ended before it was measured"
    assert "WARNING: -MaxSeconds 25 left out 1 path;" in done.err
    assert support.run("verify", done.archive).code == 0


def test_time_set_aside_for_other_rows_does_not_cost_a_transcript(tmp_path):
    root = image(tmp_path / "i", {CLAUDE + "a-setting": "1", "home/zed/" + TRANSCRIPT: "2"})
    done = kit.collect(STOPPED_CLOCK + "$script:RowSeconds = 105", root, "-MaxSeconds", 100)
    assert done.statuses["/home/zed/" + TRANSCRIPT] == "collected"


def test_a_base_that_time_did_not_allow_listing_gets_a_row(tmp_path):
    root = image(tmp_path / "image", dict.fromkeys([CLAUDE + "a.jsonl", CLAUDE + "b.jsonl", "home/bob/.claude/a"], ""))
    done = kit.collect(STOPPED_CLOCK + on_opening("$script:Clock.Elapsed.TotalSeconds = 99"), root, "-MaxSeconds", 9)
    assert done.statuses == {
        f"/{CLAUDE}a.jsonl": "collected",
        "/home/alice": "skipped_time",
        "/home/bob": "skipped_time",
    }


def test_a_database_that_cannot_be_packed_in_time_is_left_with_its_log(tmp_path):
    root = image(tmp_path / "image", {CLAUDE + "s.db": "db", CLAUDE + "s.db-wal": bytes(30 << 20), CLAUDE + "a": "a"})
    done = kit.collect(STOPPED_CLOCK, root, "-MaxSeconds", 1)
    assert list(done.statuses.values()) == ["skipped_time", "skipped_time", "collected"]


def test_unreadable_places_are_reported_as_the_reference_does():
    names = [f"{CLAUDE}{name}" for name in ("a", "locked", "closed/a", "unsearchable/a", "history.jsonl")]
    names += ["home/bob/.claude/a", "home/eve/.claude/a", "var/lib/docker/volumes/hermes/_data/a", "Users/x/.claude/a"]
    closed = [CLAUDE + "locked", CLAUDE + "closed", CLAUDE + "history.jsonl", "home/bob", "var/lib/docker", "Users"]
    # Root without its right to pass over permissions, because nobody else may be able to start this PowerShell.
    unprivileged = [] if os.geteuid() else [support.need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    with support.public_folder() as folder:
        root = image(folder / "image", dict.fromkeys([*names, "mnt/shut/app/AGENTS.md"], "1"))
        support.write(root / "home/alice/.claude.json", {"projects": {"/mnt/shut/app": {}}})
        (root / "mnt/shut").chmod(0)
        for name, mode in {**dict.fromkeys(closed, 0), CLAUDE + "unsearchable": 0o444, "home/eve": 0o444}.items():
            (root / name).chmod(mode)
        done = []
        for collector in ("pwsh", "python"):
            line, environment = scripts.command(collector, "-r", root, "-o", folder / collector)
            done.append(scripts.Collection(folder / collector, scripts.execute(unprivileged + line, environment)))
    keys = ("path", "user", "agent", "type", "status", "error")
    got, want = (sorted([row[key] for key in keys] for row in one.listed) for one in done)
    assert got == want
    assert sorted(done[0].summary["notes"]) == sorted(done[1].summary["notes"])
    assert done[0].summary["gaps"] == done[1].summary["gaps"]
    assert ("unreadable", "/mnt/shut/app") in gaps_of(done[0].summary)
    assert done[0].summary["counts"]["error_read"] == 6
