"""Containers and WSL 1: the same rows from an image, from an archive of it, and from its collection."""

import hashlib
import io
import json
import random
import struct
import tarfile

import pytest
from doubleagent.core.survey import bolt

import support
from collecting import TRANSCRIPT, collect, image, inventory
from made_up_evidence import claude, detect, gaps_of, packed, prompts

DOCKER, PODMAN = "var/lib/docker", "home/bob/.local/share/containers/storage"
SNAPSHOTS = "var/lib/containerd/io.containerd.snapshotter.v1.overlayfs"
WSL = "Users/ann/AppData/Local/Packages/CanonicalGroupLimited.Ubuntu_79rhkp1fndgsc/LocalState"
HOST = {"etc/hostname": "web01\n", "home/alice/" + TRANSCRIPT: claude("on the host")}


def docker(top, name="ci-job-88", text="in docker", **config):
    key, layer = (hashlib.sha256(seed.encode()).hexdigest() for seed in (name, name + "!"))
    return {
        f"{top}/containers/{key}/config.v2.json": json.dumps({"Name": "/" + name, **config}),
        f"{top}/image/overlay2/layerdb/mounts/{key}/mount-id": layer,
        f"{top}/overlay2/{layer}/diff/home/node/{TRANSCRIPT}": claude(text),
        f"{top}/overlay2/{layer}/merged/home/node/{TRANSCRIPT}": claude(text),
        f"{top}/overlay2/{'0' * 64}/diff/root/.bash_history": "ls\n",
    }


def leaf(bucket):
    """A bbolt leaf page, with each inner bucket inline."""
    items, body = b"", b""
    for number, (key, value) in enumerate(bucket.items()):
        data = bytes(16) + leaf(value) if isinstance(value, dict) else value
        items += struct.pack(
            "<IIII", isinstance(value, dict), 16 * (len(bucket) - number) + len(body), len(key), len(data)
        )
        body += key + data
    return struct.pack("<QHHI", 0, 2, len(bucket), 0) + items + body


def database(bucket):
    """The older meta page leads to an empty state, and the newer through a branch to `bucket`."""
    metas = [bytes(16) + struct.pack("<IIIIQQQQQ", 0xED0CDAED, 2, 512, 0, root, 0, 0, 5, root) for root in (2, 3)]
    branch = struct.pack("<QHHIIIQ", 3, 1, 1, 0, 16, 0, 4)
    return b"".join(page.ljust(512, b"\0") for page in (*metas, leaf({}), branch, leaf(bucket)))


SNAPSHOT_DATABASE = database({b"v1": {b"snapshots": {b"k8s.io/9/abc": {b"id": b"\x82\x01", b"kind": b"\2"}}}})
LABELS = {b"io.kubernetes.pod.name": b"runner-7", b"io.kubernetes.container.name": b"job"}
ENGINES = {
    "docker": (docker(DOCKER), "node", "container:ci-job-88"),
    "data-root": (
        {**docker("mnt/big"), "etc/docker/daemon.json": '{\n  "data-root": "/mnt/big"\n}'},
        "node",
        "container:ci-job-88",
    ),
    "snap": (docker("var/snap/docker/common/var-lib-docker"), "node", "container:ci-job-88"),
    "userns-remap": (docker(DOCKER + "/231072.231072"), "node", "container:ci-job-88"),
    "podman": (
        {
            PODMAN + "/overlay-containers/containers.json": '[{"id": "f00", "names": ["sandbox"], "layer": "abc"}]',
            f"{PODMAN}/overlay/abc/diff/root/{TRANSCRIPT}": claude("in docker"),
        },
        "root",
        "container:sandbox",
    ),
    "containerd": (
        {
            SNAPSHOTS + "/metadata.db": SNAPSHOT_DATABASE,
            "var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db": database(
                {b"v1": {b"k8s.io": {b"containers": {b"abc": {b"labels": LABELS}}}}}
            ),
            f"{SNAPSHOTS}/snapshots/130/fs/root/{TRANSCRIPT}": claude("in docker"),
        },
        "root",
        "container:runner-7/job",
    ),
    "nerdctl": (
        {
            SNAPSHOTS + "/metadata.db": SNAPSHOT_DATABASE,
            "var/lib/nerdctl/1935db59/names/default/builder": "abc",
            f"{SNAPSHOTS}/snapshots/130/fs/root/{TRANSCRIPT}": claude("in docker"),
        },
        "root",
        "container:builder",
    ),
    "wsl 1": ({f"{WSL}/rootfs/home/dev/{TRANSCRIPT}": claude("in docker")}, "dev", "wsl:Ubuntu"),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_guest_is_named_and_read_however_it_arrives(tmp_path, engine):
    files, user, guest = ENGINES[engine]
    root = image(tmp_path / "i", {**HOST, **files})
    found = support.Timeline(root)
    assert sorted(found.pick("text", "host", "user", "guest")) == [
        ("in docker", "web01", user, guest),
        ("on the host", "web01", "alice", ""),
    ]
    assert sorted(session["guest"] for session in found.sessions) == ["", guest]
    assert gaps_of(found) == [] and found.problems == []
    done = collect(root)
    assert not any(".bash_history" in path for path in done.rows)
    for other in (packed(root), done.archive, collect(root, "--deep").archive):
        assert support.Timeline(other).rows == found.rows


def test_two_containers_with_the_same_session_stay_two_and_the_host_keeps_its_ids(tmp_path):
    alone = support.Timeline(image(tmp_path / "a", HOST)).rows
    root = image(tmp_path / "i", {**HOST, **docker(DOCKER, "one"), **docker(DOCKER, "two")})
    found = support.Timeline(root)
    assert sorted(found.pick("guest")) == [("",), ("container:one",), ("container:two",)]
    assert len({row["event_id"] for row in found.rows}) == len(found.sessions) == 3
    assert found.where(guest="") == alone
    support.run("timeline", root, "-o", tmp_path / "out")
    assert support.Timeline(tmp_path / "out").rows == found.rows


def test_no_guests_leaves_gaps(tmp_path):
    root = image(tmp_path / "i", {f"{WSL}/rootfs/home/dev/{TRANSCRIPT}": claude("hi")})
    expected = [("guest", f"/{WSL}/rootfs")]
    assert gaps_of(detect(root, "--no-guests")) == gaps_of(collect(root, "--no-guests").summary) == expected
    assert "no agent artifacts found" not in support.run("detect", root, "--no-guests").out


def test_damaged_metadata_costs_only_the_name(tmp_path):
    files = {name: "{" if name.endswith("v2.json") else text for name, text in docker(DOCKER).items()}
    found = support.Timeline(image(tmp_path, {**HOST, **files}))
    assert found.one("in docker")["guest"] == "container:" + hashlib.sha256(b"ci-job-88").hexdigest()[:12]
    assert "a container may lack its name" in found.problems[0]


def test_volumes_are_judged_by_content(tmp_path):
    files = {
        f"{DOCKER}/volumes/3f9a/_data/projects/-srv-app/s1.jsonl": claude("an agent's folder", "s1"),
        f"var/lib/nerdctl/1935db59/volumes/default/home/_data/{TRANSCRIPT}": claude("a home", "s2"),
        f"{DOCKER}/volumes/pg/_data/PG_VERSION": "16\n",
    }
    root = image(tmp_path / "i", {"etc/hostname": "web01", **files})
    for evidence in (root, packed(root), collect(root).archive, collect(root, "--deep").archive):
        found = support.Timeline(evidence)
        assert prompts(found) == [("docker", "a home"), ("docker", "an agent's folder")]
        assert gaps_of(found) == [("volume", f"/{DOCKER}/volumes/pg/_data")]
    (head, line), _ = inventory(root)
    assert (head["gaps"], line["agent"], line["files"]) == (1, "claude-code", 2)


def test_the_inventory_counts_the_agents_of_containers(tmp_path):
    (head, line), _ = inventory(image(tmp_path, docker(DOCKER)))
    assert "gaps" not in head and (line["user"], line["agent"], line["files"]) == ("docker", "claude-code", 1)


@pytest.mark.parametrize(
    ("authority", "guest", "missing"),
    [
        ("wsl%2Bubuntu", ENGINES["wsl 1"][0], "wsl:ubuntu"),
        ("attached-container%2B" + b'{"containerName":"/ci-job-88"}'.hex(), docker(DOCKER), "container:ci-job-88"),
        (
            "dev-container%2B" + b"/srv/app".hex(),
            docker(DOCKER, Config={"Labels": {"devcontainer.local_folder": "/srv/app"}}),
            "container:/srv/app",
        ),
    ],
)
def test_a_workspace_in_a_guest_that_is_not_there_is_a_gap(tmp_path, authority, guest, missing):
    record = "Users/ann/AppData/Roaming/Code/User/workspaceStorage/1a/workspace.json"
    root = image(tmp_path / "i", {record: json.dumps({"folder": f"vscode-remote://{authority}/work"})})
    assert gaps_of(detect(root)) == gaps_of(collect(root).summary) == [("guest", missing)]
    image(root, guest)
    assert gaps_of(detect(root)) == gaps_of(detect(collect(root).archive)) == []


def layer(files, mode="w"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def saved_image(form):
    """The second layer deletes the transcript of the first, and the third is empty."""
    contents = ({"root/" + TRANSCRIPT: claude("baked in")}, {"root/.wh..claude": ""}, {})
    layers = [layer(files, "w:gz" if form == "oci" else "w") for files in contents]
    if form == "docker":
        files = {f"{hashlib.sha256(data).hexdigest()}/layer.tar": data for data in layers}
        listing = [{"Config": "c.json", "RepoTags": ["app:1"], "Layers": list(files)}]
        return {**files, "manifest.json": json.dumps(listing), "repositories": "{}"}
    files = {"oci-layout": "{}"}

    def blob(data):
        files["blobs/sha256/" + hashlib.sha256(data).hexdigest()] = data
        return {"digest": "sha256:" + hashlib.sha256(data).hexdigest()}

    manifest = blob(json.dumps({"layers": list(map(blob, layers))}).encode())
    index = blob(json.dumps({"manifests": [manifest, {"digest": "sha256:" + "0" * 64}]}).encode())
    files["index.json"] = json.dumps({"manifests": [{**index, "annotations": {"io.containerd.image.name": "app:1"}}]})
    return files


@pytest.mark.parametrize("form", ["docker", "oci"])
def test_a_saved_image(tmp_path, form):
    root = image(tmp_path / "i", saved_image(form))
    for evidence in (root, packed(root)):
        found = support.Timeline(evidence)
        assert found.pick("text", "user", "guest") == [("baked in", "root", "container:app:1")]
        assert found.rows[0]["source_file"].endswith("!/root/" + TRANSCRIPT)
        assert gaps_of(found) == [] and found.problems == []
        assert [kind for kind, _ in gaps_of(detect(evidence, "--no-guests"))] == ["guest"] * 3


def test_a_layer_that_is_missing_or_damaged_is_a_gap(tmp_path):
    files = saved_image("docker")
    _, second, third = (name for name in files if name.endswith(".tar"))
    del files[second]
    found = support.Timeline(image(tmp_path, {**files, third: "not a tar" * 99}))
    assert prompts(found) == [("root", "baked in")]
    assert gaps_of(found) == sorted([("guest", "/" + second), ("guest", "/" + third)])


def test_a_damaged_bolt_database_is_refused_or_read():
    rng, outcomes = random.Random(14), set()
    for _ in range(3000):
        data = bytearray(SNAPSHOT_DATABASE)
        for _ in range(rng.randint(1, 6)):
            data[rng.randrange(5) * 512 + rng.randrange(200)] = rng.choice([0, 1, 3, 255, rng.randrange(256)])
        try:
            outcomes.add(type(bolt.load(bytes(data[: rng.choice([len(data), rng.randrange(len(data))])]))))
        except ValueError:
            outcomes.add(ValueError)
    assert outcomes == {dict, ValueError}
