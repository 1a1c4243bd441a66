"""An image with every kind of container engine, guest and volume that the endpoint scripts know."""

import hashlib
import json

from collecting import TRANSCRIPT, image
from made_up_evidence import claude

CLAUDE = claude("hello")
DOCKER, PODMAN = "var/lib/docker", "home/bob/.local/share/containers/storage"
ANN = "Users/ann/AppData"
WSL = ANN + "/Local/Packages/CanonicalGroupLimited.Ubuntu_79rhkp1fndgsc/LocalState"


def docker(top, name, files, **config):
    key, layer = (hashlib.sha256(seed.encode()).hexdigest() for seed in (name, name + "!"))
    return {
        f"{top}/containers/{key}/config.v2.json": {"Mounts": [{"Name": "cache"}], "Name": "/" + name, **config},
        f"{top}/image/overlay2/layerdb/mounts/{key}/mount-id": layer,
        **{f"{top}/overlay2/{layer}/diff/{path}": content for path, content in files.items()},
    }


def containers():
    plain = {"home/node/" + TRANSCRIPT: CLAUDE}
    whole_system = {
        "etc/passwd": "app:x:1000:1000::/srv/app-home:/bin/sh\n",
        "srv/app-home/.bash_history": "ls\n",
        "srv/app-home/.claude.json": {"projects": {"/work": {}}},
        "srv/app-home/.codex": "-> /srv/app-home/dotfiles",
        "srv/app-home/dotfiles/config.toml": "",
        "work/CLAUDE.md": "in the container",
        "home/out": "-> ../../../../../../../home/bob",
        **docker(DOCKER, "inner", plain),
    }
    return {
        **docker(DOCKER, "dev", whole_system, Config={"Labels": {"devcontainer.local_folder": "C:\\Src\\app"}}),
        **docker(DOCKER + "/231072.231072", "remapped", plain),
        **docker("var/snap/docker/common/var-lib-docker", "snapped", plain),
        **docker("mnt/big", "moved", plain),
        **docker("mnt/unit", "by-unit", plain),
        "etc/docker/daemon.json": '{\r\n  "data-root": "/mnt/big"\r\n}',
        "etc/default/docker": '# --data-root /mnt/old\nDOCKER_OPTS="--data-root=/mnt/unit -D"\n',
        "work/CLAUDE.md": "on the host",
        f"{DOCKER}/overlay2/{'0' * 64}/diff/root/.bash_history": "ls\n",
        PODMAN + "/overlay-containers/containers.json": '[{"id": "f00", "names": ["sandbox"], "layer": "abc"}]',
        f"{PODMAN}/overlay/abc/diff/root/{TRANSCRIPT}": CLAUDE,
        "home/bob/.config/containers/storage.conf": 'graphroot = "$HOME/pods"\n',
        "home/bob/pods/overlay-layers/layers.json": "[]",
        "home/bob/pods/overlay/def/diff/root/.codex/auth.json": "{}",
        f"var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots/130/fs/root/{TRANSCRIPT}": CLAUDE,
    }


def volumes():
    files = {
        "bare/_data/projects/-srv-app/s1.jsonl": CLAUDE,
        "config/_data/projects/-srv-app/s2.jsonl": CLAUDE,
        "config/_data/.credentials.json": "{}",
        "homes/_data/home/dev/.codex/config.toml": "",
        "hermes/_data/SOUL.md": "",
        "logs/_data/projects/a/b.jsonl": '{"level": "info"}\n',
        "pg/_data/PG_VERSION": "16\n",
    }
    return {
        **{f"{DOCKER}/volumes/{path}": content for path, content in files.items()},
        f"var/lib/nerdctl/1935db59/volumes/default/home/_data/{TRANSCRIPT}": CLAUDE,
    }


def workspaces():
    authorities = [
        "wsl%2Bubuntu",
        "wsl%2BDebian",
        *("attached-container%2B" + json.dumps({"containerName": name}).encode().hex() for name in ("/dev", "/gone")),
        *("dev-container%2B" + folder.hex() for folder in (b"c:\\src\\app", b"/srv/lost")),
    ]
    folders = [*(f"vscode-remote://{authority}/work" for authority in authorities), "file://wsl.localhost/Arch/work"]
    record = ANN + "/Roaming/Code/User/workspaceStorage/{}/workspace.json"
    return {record.format(number): {"folder": folder} for number, folder in enumerate(folders)}


def build(folder):
    windows = {
        f"{WSL}/rootfs/home/dev/{TRANSCRIPT}": CLAUDE,
        ANN + "/Local/wsl/{1}/ext4.vhdx": "vhdxfile",
        ANN + "/Local/wsl/{2}/ext4.vhdx": "",
        "Users/ann/.cline/data/checkpoints/1/HEAD": "ref",
    }
    return image(folder / "image", {"etc/hostname": "web01\n", **windows, **containers(), **volumes(), **workspaces()})
