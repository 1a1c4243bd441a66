import os

import pytest
from doubleagent.core.fs.root import Root, parse_passwd

from collecting import image


@pytest.fixture(
    params=[pytest.param("links on disk", marks=pytest.mark.posix("symbolic links on disk")), "links in a table"]
)
def root(request, tmp_path):
    image(tmp_path, {"outside/file": "x"})
    top = image(tmp_path / "image", {"srv/App/file": "x"}, {"alice": "/home/alice"})
    links = {
        "absolute": "/srv/App",
        "srv/relative": "App",
        "climbs": "../../../../srv",
        "escapes": str(tmp_path / "outside"),
        "climbs_out": "../outside",
        "junction": str(top / "srv"),
        "loop": "loop",
    }
    if request.param == "links on disk":
        return Root(str(image(top, {name: "-> " + target for name, target in links.items()})))
    local = Root(str(top)).local
    return Root(str(top), links={local("/" + name): target for name, target in links.items()})


@pytest.mark.parametrize(
    "path",
    ["/srv/App", "/absolute", "/srv/relative", "/climbs/App", "/../../srv/./App/", "/absolute/../App", "/junction/App"]
    + ["C:\\srv\\App", "c:/SRV/app", "\\\\?\\D:\\srv\\App"],
)
def test_paths_resolve_inside_the_root(root, path):
    assert root.host_path(root.resolve(path)) == "/srv/App"


@pytest.mark.parametrize(
    "path",
    ["/escapes/file", "/climbs_out", "/../outside", "/loop", "srv/App", "", "/a\0b", "/\ud800"]
    + [pytest.param("/srv/app", marks=pytest.mark.posix("a disk that minds case"))],
)
def test_what_is_not_in_the_evidence_does_not_resolve(root, path):
    assert root.resolve(path) is None


def test_a_drive_kept_as_a_folder_is_used(tmp_path):
    root = Root(str(image(tmp_path, {"C/Users/bob": None})))
    assert root.host_path(root.resolve("c:\\users\\bob")) == "/C/Users/bob"


def test_tables_stand_in_for_links_and_owners(root):
    link, app = root.local("/srv/link"), root.local("/srv/App")
    unpacked = Root(root.top, links={**root.links, link: "App"}, owners={app: 1500})
    assert unpacked.resolve("/srv/link/file") == os.path.join(app, "file")
    assert unpacked.listdir(root.local("/srv")) == ["App", "link", "relative"]
    assert (unpacked.owner(app), unpacked.owner(root.top)) == ("alice", "")


def test_passwd_in_its_forms():
    text = "# comment\n+nis::::::\nbroken\nann:x:7:7:Ann:/home/ann:/bin/sh\r\nbsd:*:8:8::0:0:B:/usr/home/bsd:/bin/sh\n"
    assert parse_passwd(text) == [("ann", 7, "/home/ann"), ("bsd", 8, "/usr/home/bsd")]
