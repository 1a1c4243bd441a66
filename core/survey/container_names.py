"""Which container each layer belongs to, by the records of Docker, Podman and containerd."""

import json
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Tuple

from ..discovery import engines
from ..discovery.search import OnProblem, search_glob
from ..formats.text import decode
from ..fs.root import Root
from ..real_files import reason
from . import bolt

_MOUNT_IDS = "image/*/layerdb/mounts/*/mount-id"
_DOCKER_CONFIGS = "containers/*/config.v2.json"
_PODMAN_LISTS = "overlay-containers/*containers.json"
_NERDCTL_NAMES = "names/*/*"
_CONTAINERD = "io.containerd.metadata.v1.bolt/meta.db"
# What an archive must give up for this module.
GLOBS = (_MOUNT_IDS, _DOCKER_CONFIGS, _PODMAN_LISTS, "nerdctl/*/names", _CONTAINERD, "io.containerd.*/metadata.db")
_MOST_BYTES = 256 << 20
_SHORT_ID = 12
_IMAGE_LAYER = b"\3"  # the kind of a snapshot that has been committed


class Container(NamedTuple):
    name: str
    workspace: str = ""


class Namer:
    def __init__(self, root: Root, engine_paths: List[str], problem: OnProblem) -> None:
        self._root, self._problem = root, problem
        self._by_id: Dict[str, Container] = {}
        for engine, _ in engines.listings(root, engine_paths):
            for _, database in self._each(engine, _CONTAINERD, bolt.load):
                for key, container in _of_containerd(database):
                    self._by_id.setdefault(key, container)
            for names, key in self._each(engine, _NERDCTL_NAMES, decode):
                self._by_id[key.strip()] = Container(names[-1])
            for names, config in self._each(engine, _DOCKER_CONFIGS, _json):
                name = _text(config, "Name").lstrip("/") or names[1][:_SHORT_ID]
                self._by_id[names[1]] = Container(name, _text(config, "Config", "Labels", "devcontainer.local_folder"))

    def of_layers(self, engine: str, driver: str) -> Dict[str, Container]:
        """For Docker and Podman, by the name of the layer's folder."""
        known = {layer.strip(): self._of(names[-2]) for names, layer in self._each(engine, _MOUNT_IDS, decode)}
        for _, records in self._each(engine, _PODMAN_LISTS, _json) if driver == "overlay" else ():
            for record in records if isinstance(records, list) else ():
                names = _at(record, "names")
                name = str(names[0]) if names and isinstance(names, list) else _text(record, "id")[:_SHORT_ID]
                known[_text(record, "layer")] = Container(name)
        return known

    def of_snapshots(self, snapshotter: str) -> Dict[str, Container]:
        """For containerd, by the snapshot's number. Its key is `NAMESPACE/COUNTER/CONTAINER`."""
        return {
            str(_varint(_bytes(snapshot, b"id"))): self._of(decode(key).split("/", 2)[-1])
            for _, database in self._each(snapshotter, "metadata.db", bolt.load)
            for key, snapshot in _buckets(_at(database, b"v1", b"snapshots"))
            if _bytes(snapshot, b"kind") != _IMAGE_LAYER
        }

    def _of(self, key: str) -> Container:
        return self._by_id.get(key) or Container(key[:_SHORT_ID] if len(key) == 64 else key)

    def _each(self, folder: str, glob: str, load: Callable[[bytes], Any]) -> Iterator[Tuple[List[str], Any]]:
        for hit in (hit for hit in search_glob(self._root, folder, glob) if hit.is_file):
            try:
                yield hit.relative.split("/"), load(self._root.fs.read(hit.local, _MOST_BYTES))
            except (OSError, ValueError, RecursionError) as error:
                self._problem(self._root.host_path(hit.local), f"{reason(error)}; a container may lack its name")


def names_in(root: Root, folder: str, problem: OnProblem) -> List[str]:
    try:
        return root.listdir(folder) if root.is_directory(folder) else []
    except OSError as error:
        problem(root.host_path(folder), reason(error))
        return []


def _of_containerd(database: bolt.Bucket) -> Iterator[Tuple[str, Container]]:
    for _, namespace in _buckets(database.get(b"v1")):
        for key, record in _buckets(namespace.get(b"containers")):
            labels = (b"nerdctl/name", b"io.kubernetes.pod.name", b"io.kubernetes.container.name")
            name = "/".join(filter(None, (decode(_bytes(record, b"labels", label)) for label in labels)))
            if name:
                yield decode(_bytes(record, b"snapshotKey") or key), Container(name)


def _json(data: bytes) -> Any:
    return json.loads(decode(data))


def _buckets(bucket: Any) -> List[Tuple[bytes, bolt.Bucket]]:
    return [item for item in bucket.items() if isinstance(item[1], dict)] if isinstance(bucket, dict) else []


def _at(value: Any, *keys: Any) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any, *keys: str) -> str:
    found = _at(value, *keys)
    return found if isinstance(found, str) else ""


def _bytes(value: Any, *keys: bytes) -> bytes:
    found = _at(value, *keys)
    return found if isinstance(found, bytes) else b""


def _varint(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[:10]))
