"""The object reader against git itself, and against damage."""

import io
import random
import zlib

import pytest
from doubleagent.core.formats.git_objects import Objects
from doubleagent.core.formats.git_pack import GitError, Pack

import support
from file_stories import git

pytestmark = pytest.mark.posix("git")


def repository(folder, *options):
    git(folder, "init", "-q", *options)
    rng = random.Random(1)
    lines = [f"line {rng.random()}\n" for _ in range(3000)]  # over 64 KiB, the longest copy in a delta
    for number in range(8):
        lines[rng.randrange(len(lines))] = f"changed {number}\n"
        support.write(folder / "src/é.txt", "".join(lines))
        support.write(folder / "small", "".join(lines[: 30 + number]))
        git(folder, "add", ".")
        git(folder, "commit", "-qm", str(number), second=number)
    git(folder, "tag", "-am", "tag", "v1")
    return folder


def by_git(folder):
    stream, found = io.BytesIO(git(folder, "cat-file", "--batch-all-objects", "--batch")), {}
    for line in iter(stream.readline, b""):
        object_id, kind, size = line.decode().split()
        found[object_id] = kind, stream.read(int(size) + 1)[:-1]
    return found


def pack_of(folder):
    return [next(folder.glob(f".git/objects/pack/*.{suffix}")).read_bytes() for suffix in ("pack", "idx")]


def packed(pack, index, id_size=20, limit=1 << 20):
    return Objects(lambda _: None, [Pack(io.BytesIO(pack), io.BytesIO(index), id_size)], limit)


@pytest.mark.parametrize(
    ("hashing", "setting"),
    [
        ("sha1", "a.b=c"),
        ("sha1", "repack.useDeltaBaseOffset=false"),
        ("sha1", "pack.indexVersion=1"),
        ("sha256", "a.b=c"),
    ],
)
def test_it_agrees_with_cat_file(tmp_path, hashing, setting):
    wanted = by_git(repository(tmp_path, f"--object-format={hashing}"))
    loose = Objects(lambda name: open(str(tmp_path / ".git/objects" / name[:2] / name[2:]), "rb"), [], 1 << 20)  # noqa: SIM115
    assert {name: loose.read(name) for name in wanted} == wanted
    git(tmp_path, "-c", setting, "repack", "-adq")
    assert b"chain length = 2" in git(tmp_path, "verify-pack", "-v", *tmp_path.glob(".git/objects/pack/*.idx"))
    objects = packed(*pack_of(tmp_path), id_size=len(next(iter(wanted))) // 2)
    assert {name: objects.read(name) for name in wanted} == wanted
    commit = objects.commit(git(tmp_path, "rev-parse", "HEAD").decode().strip())
    changed = dict(objects.changes(objects.commit(commit.parents[0]).tree, commit.tree, pytest.fail))
    assert {path: objects.blob(name) for path, name in changed.items()} == {
        name.encode(): (tmp_path / name).read_bytes() for name in ("small", "src/é.txt")
    }


def test_damage_gives_the_true_object_or_an_error(tmp_path):
    wanted = by_git(repository(tmp_path))
    git(tmp_path, "-c", "pack.compression=0", "repack", "-adfq")
    rng, sound, outcomes = random.Random(2), pack_of(tmp_path), set()
    for _ in range(150):
        files = list(map(bytearray, sound))
        victim = rng.choice(files)
        for _ in range(rng.choice([1, 5, 40])):
            victim[rng.choice([1, -1]) * rng.randrange(min(len(victim), 3000))] = rng.randrange(256)
        del victim[rng.choice([len(victim)] * 5 + [rng.randrange(len(victim))]) :]
        for name in rng.sample(sorted(wanted), 10):
            try:
                outcomes.add(packed(*map(bytes, files)).read(name) == wanted[name])
            except GitError:
                outcomes.add("error")
    assert outcomes == {True, "error"}


def test_a_bomb_and_a_loop_are_errors():
    bomb = zlib.compress(b"blob 1\0" + bytes(1 << 22))
    with pytest.raises(GitError, match="larger than"):
        Objects(lambda _: io.BytesIO(bomb), [], 1000).read("0" * 40)
    pack = b"PACK\0\0\0\2\0\0\0\1" + b"\x72" + bytes(20) + zlib.compress(b"\0\0")  # a delta whose base is itself
    index = b"\0\0\0\1" * 256 + b"\0\0\0\x0c" + bytes(20)
    with pytest.raises(GitError, match="loops"):
        packed(pack, index).read("0" * 40)
