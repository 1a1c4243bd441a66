"""Whose disk a file is, by where WSL, Docker Desktop, Lima, Colima and Podman keep theirs."""

import re
from typing import Dict

_PLACES = (
    (
        r"/(?:Docker/wsl/[^/]+/[^/]+\.vhdx|docker_data\.vhdx|DockerDesktop\.vhdx|Docker\.(?:raw|qcow2))",
        "vm:docker-desktop",
    ),
    (r"/Packages/(?:[^/]*?\.)?([^/]+)_[a-z0-9]{13}/LocalState/ext4\.vhdx", r"wsl:\1"),
    (r"/([^/]+)/ext4\.vhdx", r"wsl:\1"),
    (r"/_lima/(?:_disks/)?([^/]+)/[^/]*disk", r"vm:\1"),  # Colima's instances have its name already
    (r"/\.?lima/(?:_disks/)?([^/]+)/[^/]*disk", r"vm:lima-\1"),
    (r"/podman/machine/[^/]+/([^/]+?)(?:-amd64|-arm64|_fedora-coreos[^/]*)?\.(?:qcow2|raw|vhdx)", r"vm:\1"),
)


def known(path: str, distributions: Dict[str, str]) -> str:
    """Empty for a disk at no such place. `distributions` has WSL's names by their folders, from the registry."""
    folder = _comparable(path.rpartition("/")[0])
    places = distributions.items() if path.lower().endswith(".vhdx") else ()
    registered = {name for place, name in places if folder.endswith(_comparable(place))}
    for pattern, name in _PLACES:
        match = re.search(f"(?i){pattern}$", path)
        if match and not (name.startswith("wsl:") and len(registered) == 1):
            return match.expand(name)
    return "wsl:" + registered.pop() if len(registered) == 1 else ""


def of_any(path: str, distributions: Dict[str, str]) -> str:
    name = path.rpartition("/")[2]
    return known(path, distributions) or "vm:" + (name.rpartition(".")[0] or name)


def _comparable(folder: str) -> str:
    """Without the drive, which an image may not show."""
    return "/" + re.sub("^[a-z]:", "", folder.lower()).strip("/")
