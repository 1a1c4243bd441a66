"""Loose trees: homes, projects, owners and links. Each is the same as a directory, a tar and a zip."""

import os

import pytest
from input_kit import (
    FOLDER,
    HISTORY,
    PASSWD,
    Link,
    Owned,
    contents,
    detect,
    files_of,
    homes_of,
    make,
    make_tar,
    make_tree,
    names_project,
    paths_of,
    projects_of,
    said,
)

AIDER = ".aider.chat.history.md"


@pytest.fixture(params=["directory", "tar", "zip"])
def build(request, tmp_path):
    return lambda files: make(request.param, tmp_path, files)


def test_users_come_from_the_path(build):
    homes = {
        "export/home/e": "e",
        "home/a": "a",
        "opt/copies/carol": "carol",
        "root": "root",
        "Users/b": "b",
        "usr/home/d": "d",
        "var/root": "root",
    }
    found = detect(build({f"{home}/.codex/a": "" for home in homes}))
    assert sorted(homes_of(found)) == sorted((user, "/" + home) for home, user in homes.items())
    assert found["kind"] == "loose" and all(home["inferred"] for home in found["homes"])


def test_the_images_accounts_name_its_homes(build):
    files = {
        "etc/passwd": "svc:x:900:900::/var/lib/bot:/bin/sh\n",
        "var/lib/bot/.codex/a": "",
        "var/lib/bot/.git/HEAD": "",
    }
    found = detect(build({**files, "etc/hostname": "# set by hand\nweb01\n"}))
    assert (found["host"], homes_of(found), found["projects"]) == ("web01", [("svc", "/var/lib/bot")], [])


def test_a_copied_home_has_no_user_until_one_is_given(build):
    path = build(
        {".claude/history.jsonl": "", "code/app/.claude/settings.json": "", "code/root/.codex/config.toml": ""}
    )
    found = detect(path)
    assert (found["host"], homes_of(found)) == ("", [("", ".")])
    assert paths_of(found)[:2] == [".claude/history.jsonl", "code/app/.claude/settings.json"]
    found = detect(path, user="dana", host="ws1")
    assert (found["host"], {file["user"] for file in found["files"]}) == ("ws1", {"dana"})


def test_user_fills_in_but_does_not_replace_what_a_path_says(build):
    found = detect(build({HISTORY: "", "opt/copy-3/.codex/a": ""}), user="dana")
    assert homes_of(found) == [("alice", "/home/alice"), ("dana", "/opt/copy-3")]


def test_shared_files_make_a_project_and_no_home(build):
    found = detect(build({"srv/app/AGENTS.md": "12345", "home/bob/AGENTS.md": "", "srv/plain/.git/HEAD": ""}))
    assert found["homes"] == []
    assert [(p["path"], p["agents"], p["shared_bytes"]) for p in found["projects"]] == [
        ("/home/bob", [], 0),
        ("/srv/app", [], 5),
    ]


def test_homes_do_not_nest_and_what_is_nested_is_not_lost(build):
    copy = "home/alice/old/home/bob/.codex/sessions/s.jsonl"
    found = detect(build({HISTORY: "", "home/alice/app/.claude/settings.json": "", copy: ""}))
    assert homes_of(found) == [("alice", "/home/alice")]
    assert projects_of(found) == [("/home/alice/app", ["alice"]), ("/home/alice/old/home/bob", ["alice"])]
    assert "/" + copy in paths_of(found)


@pytest.mark.parametrize("stray", [".ollama/history", "home/.ollama/history"])
def test_a_stray_match_hides_no_home(build, stray):
    found = detect(build({stray: "", HISTORY: "", "opt/svc/.codex/a": ""}))
    assert [file["user"] for file in found["files"]] == ["", "alice", "svc"]


def test_git_makes_a_project_except_at_a_homes_place(build):
    files = {f"{top}/{name}": "" for top in ("srv/app", "home/bob") for name in (".git/HEAD", ".claude/settings.json")}
    path = build({**files, "srv/app/web/.claude/settings.json": ""})
    found = detect(path)
    assert (homes_of(found), projects_of(found)) == ([("bob", "/home/bob")], [("/srv/app", []), ("/srv/app/web", [])])
    plain = detect(path, no_projects=True)
    assert (homes_of(plain), plain["projects"]) == ([("bob", "/home/bob"), ("app", "/srv/app")], [])


def test_a_folder_called_home_or_root_makes_no_user(build):
    files = {HISTORY: "", "srv/site/home/pages/CLAUDE.md": "", "srv/www/root/CLAUDE.md": ""}
    assert projects_of(detect(build(files))) == [("/srv/site/home/pages", []), ("/srv/www/root", [])]


def test_a_directory_that_state_names_is_that_users_project(build):
    config = '[remote "o"]\nurl = u\npushurl = p\n'
    files = {HISTORY: names_project("/srv/app") + names_project("/srv/deleted") + names_project("/home/alice")}
    found = detect(
        build({**files, f"srv/app/{AIDER}": "", "srv/app/.git/config": config, "srv/app/.git/HEAD": "A" * 40})
    )
    assert (homes_of(found), projects_of(found)) == ([("alice", "/home/alice")], [("/srv/app", ["alice"])])
    (project,) = found["projects"]
    assert (project["inferred"], project["head"]) == (True, "a" * 40)
    assert project["remotes"] == [{"name": "o", "urls": ["u"], "pushurls": ["p"]}]


def test_a_named_directory_without_git_is_no_home(build):
    found = detect(build({HISTORY: names_project("/opt/tool"), "opt/tool/.claude/settings.json": ""}))
    assert (homes_of(found), projects_of(found)) == ([("alice", "/home/alice")], [("/opt/tool", ["alice"])])


def test_an_agent_run_in_the_home_itself(build):
    assert files_of(detect(build({HISTORY: "", "home/alice/.crush/crush.db": ""})))[1] == (
        "alice",
        "crush",
        "/home/alice/.crush/crush.db",
    )


def test_a_project_inside_another_agents_directory(build):
    work = "home/alice/.codex/work"
    found = detect(build({HISTORY: names_project("/" + work), f"{work}/{AIDER}": "", f"{work}/main.c": ""}))
    assert [file["agent"] for file in found["files"]] == ["claude-code", "aider", "codex-cli"]


@pytest.mark.parametrize("uid, user, warned", [(1501, "bob", False), (0, "alice", True)])
def test_a_project_that_two_users_name(tmp_path, uid, user, warned):
    files = {f"home/{name}/.claude/history.jsonl": names_project("/srv/app") for name in ("alice", "bob")}
    found = detect(make_tar(tmp_path, {**files, "etc/passwd": PASSWD, f"srv/app/{AIDER}": Owned("", uid)}))
    assert (files_of(found)[2][0], projects_of(found)) == (user, [("/srv/app", ["alice", "bob"])])
    assert said(found["notes"], "WARNING alice and bob worked in /srv/app") == warned


@pytest.mark.posix("files on disk that have a uid")
def test_the_owner_of_an_unnamed_project_is_looked_up_in_the_image(tmp_path):
    files = {"etc/passwd": f"builder:x:{os.getuid()}:0::/nonexistent:/bin/sh\n", "srv/app/.git": FOLDER}
    assert files_of(detect(make_tree(tmp_path, {**files, f"srv/app/{AIDER}": ""})))[0][0] == "builder"


def test_a_containers_home_names_the_containers_paths(build):
    guest = "var/lib/lxc/c1/rootfs"
    files = {f"{guest}/home/node/.claude/history.jsonl": names_project("/app"), f"{guest}/etc/os-release": ""}
    found = detect(build({**files, f"{guest}/app/CLAUDE.md": "", "app/CLAUDE.md": ""}))
    assert projects_of(found) == [("/app", []), (f"/{guest}/app", ["node"])]


def test_what_came_with_a_package_is_no_ones(build):
    found = detect(build({"home/bob/app/node_modules/left/.claude/settings.local.json": ""}))
    assert (found["files"], found["projects"]) == ([], [])
    assert said(found["notes"], "1 installed package", "/home/bob/app/node_modules/left")


def test_exclusions_do_not_apply_and_the_specific_entry_wins(build):
    files = [".claude/worktrees/w/x", ".gemini/antigravity-cli/a", ".gemini/settings.json", ".ssh/id_rsa"]
    found = detect(build({"home/alice/" + name: "" for name in files}))
    assert [file["agent"] for file in found["files"]] == ["claude-code", "antigravity", "gemini-cli"]


def test_an_emptied_agent_directory_is_remarked(build):
    found = detect(build({"home/alice/.claude/projects": FOLDER, "home/alice/.gemini/antigravity-cli/a": ""}))
    assert [note for note in found["notes"] if "holds no file" in note] == [
        ".claude in /home/alice is a directory of claude-code but holds no file"
    ]


def test_volumes(build):
    volumes = "var/lib/docker/volumes"
    files = [f"{volumes}/stack_n8n_data/_data/.claude/x", f"{volumes}/other/_data/.codex/a", f"{volumes}/db/_data/x"]
    files += ["home/alice/.local/share/containers/storage/volumes/n8n_data/_data/config"]
    found = detect(build(dict.fromkeys(files, "")))
    assert [file[:2] for file in files_of(found)] == [("docker", "n8n"), ("docker", "codex-cli"), ("docker", "n8n")]


def test_a_moved_home_is_its_users_and_no_home_of_its_own(build):
    files = {
        "home/alice/.bashrc": "export CLAUDE_CONFIG_DIR=/opt/cc\n",
        "opt/cc/.claude.json": "{}",
        "opt/cc/projects/s": "",
    }
    assert [file[:2] for file in files_of(detect(build(files)))] == [("alice", "claude-code")] * 2


@pytest.mark.parametrize(
    "line, path",
    [
        ("CODEX_HOME=/data/x/.codex", ".codex/a"),
        ("GEMINI_CLI_HOME=/data/x", ".gemini/a"),
        ("XDG_CONFIG_HOME=/data/x/.config", ".config/goose/a"),
    ],
)
@pytest.mark.parametrize("other, user", [("notes.txt", "alice"), (".claude/a", "x")])
def test_a_moved_home_under_its_usual_name_makes_no_user(build, line, path, other, user):
    files = {"home/alice/.bashrc": f"export {line}\n", "data/x/" + path: "", "data/x/" + other: ""}
    assert {file[0] for file in files_of(detect(build(files)))} == {user}


def test_without_projects_a_folder_in_a_home_with_no_agents_is_a_home(build):
    files = {"home/alice/old/.claude/a": "", "home/bob/.codex/a": "", "home/bob/app/.claude/a": ""}
    _, evidence = contents(build(files), projects=False)
    assert [(file.base.user, file.path) for file in evidence.files] == [
        ("alice", "/home/alice/old/.claude/a"),
        ("bob", "/home/bob/.codex/a"),
    ]


def test_a_moved_home_that_cannot_be_followed_is_remarked(build):
    found = detect(build({"home/alice/.bashrc": "export CODEX_HOME=$(pick-a-folder)\n"}))
    assert said(found["notes"], "/home/alice/.bashrc", "CODEX_HOME")


def test_a_shell_profile_cannot_claim_anothers_files(build):
    files = {"home/alice/.bashrc": "export CLAUDE_CONFIG_DIR=/home/bob/.codex\n", "home/bob/.codex/a": ""}
    assert files_of(detect(build(files))) == [("bob", "codex-cli", "/home/bob/.codex/a")]


def test_windows_names_in_another_case(build):
    files = {
        "users/Al/appdata/roaming/CODE/user/settings.json": "",
        "users/Al/.Claude/history.jsonl": names_project("c:\\WORK"),
    }
    _, evidence = contents(build({**files, "Work/claude.md": "", "Windows/System32": FOLDER}))
    assert [(file.base.user, file.relative) for file in evidence.files] == [
        ("Al", "CLAUDE.md"),
        ("Al", ".claude/history.jsonl"),
        ("Al", "AppData/Roaming/Code/User/settings.json"),
    ]


@pytest.mark.parametrize("kind", ["directory", "tar", "zip"])
def test_case_matters_on_linux(tmp_path, kind):
    assert detect(make(kind, tmp_path, {"home/alice/.CLAUDE/x": ""}))["files"] == []


@pytest.mark.parametrize("target", ["dotfiles/claude", "/home/alice/dotfiles/claude"])
def test_an_agent_directory_that_is_a_link_into_the_home(build, target):
    files = {"home/alice/dotfiles/claude/CLAUDE.md": "", "home/alice/dotfiles/claude/projects/p/s.jsonl": ""}
    found = detect(build({**files, "home/alice/.claude": Link(target)}))
    assert paths_of(found) == ["/home/alice/.claude/CLAUDE.md", "/home/alice/.claude/projects/p/s.jsonl"]
    assert found["projects"] == []


def test_other_links_are_named_and_not_followed(build):
    files = {"home/alice/.claude": Link("/data/cc"), "data/cc/projects/s.jsonl": "", "data/config.toml": ""}
    files.update({"home/alice/.codex/config.toml": Link("/data/config.toml"), "home/alice/.codex/gone.json": Link("x")})
    found = detect(build(files))
    assert (found["files"], found["problems"]) == ([], [])
    assert said(found["notes"], "/home/alice/.claude is a link to /data/cc")
    assert said(found["notes"], "config.toml is a link to /data/config.toml")
    assert not said(found["notes"], "gone.json")


def test_nothing_leads_out_of_the_input(build, tmp_path):
    outside = make_tree(tmp_path / "outside", {".claude/x": "", AIDER: "", "hostname": "analyst", ".git/config": ""})
    references = "".join(map(names_project, (str(outside), "/../outside", "/srv/link", "/srv/up/outside")))
    links = {name: Link(str(outside)) for name in ("srv/link", "home/eve", "etc", "home/alice/.codex", "srv/app/.git")}
    found = detect(build({HISTORY: references, "srv/up": Link("../.."), "srv/app/CLAUDE.md": "", **links}))
    assert (found["host"], paths_of(found)) == ("", ["/" + HISTORY, "/srv/app/CLAUDE.md"])


def test_a_git_file_gives_no_remotes_from_outside(build, tmp_path):
    outside = make_tree(tmp_path / "outside", {"config": '[remote "o"]\nurl = u\n', "HEAD": "ref: refs/heads/x"})
    (project,) = detect(build({"srv/app/.git": f"gitdir: {outside}\n", f"srv/app/{AIDER}": ""}))["projects"]
    assert (project["remotes"], project["head"]) == ([], "")


@pytest.mark.posix("a FIFO")
def test_a_fifo_does_not_hang(tmp_path):
    top = make_tree(tmp_path, {"home/alice/.claude/a": "", "etc": FOLDER})
    for name in (HISTORY, "etc/hostname", "etc/localtime"):
        os.mkfifo(str(top / name))
    assert paths_of(detect(top)) == ["/home/alice/.claude/a"]


@pytest.mark.parametrize(
    "place, user, agent, path",
    [
        ("home/alice/.claude", "alice", "claude-code", ".claude/projects/x"),
        ("home/analyst/case-7/.codex", "", "codex-cli", ".codex/projects/x"),
        ("Users/bob/.claude-work", "bob", "claude-code", ".claude-work/projects/x"),
        ("home/alice/.local/share/opencode", "alice", "opencode", ".local/share/opencode/projects/x"),
        ("case-7/opencode", "", "opencode", "opencode/projects/x"),
    ],
)
def test_an_agent_directory_as_the_input(tmp_path, place, user, agent, path):
    make_tree(tmp_path, {f"{place}/projects/x": "", f"{place}/../.gemini/beside": ""})
    found = detect(str(tmp_path / place) + os.sep)
    assert (files_of(found), homes_of(found)) == ([(user, agent, path)], [(user, ".")])
    assert detect(tmp_path / place, user="dana")["files"][0]["user"] == (user or "dana")


def test_a_part_of_an_agent_directory_as_the_input(tmp_path):
    found = detect(make_tree(tmp_path / "home/alice/.claude/projects", {"p/s.jsonl": ""}))
    assert files_of(found) == [("alice", "claude-code", ".claude/projects/p/s.jsonl")]
    assert found["notes"] == ["read the input as .claude/projects of a home"]


@pytest.mark.parametrize("place", ["agent-zero", ".codex/cases/image"])
def test_an_image_is_no_agent_directory_wherever_it_lies(tmp_path, place):
    assert detect(make_tree(tmp_path / place, {"etc/passwd": PASSWD, "home/alice/notes": ""}))["files"] == []
