"""A saved container image: the output of `docker save`, or an OCI layout."""

import json
import re
from typing import Any, Dict, Iterator, Tuple

from ..catalog import Catalog
from ..discovery.bases import outside
from ..errors import Fatal, is_full_disk
from ..formats.text import decode
from ..fs.mapped_root import TreeRoot
from ..fs.root import join
from ..gaps import Gap
from ..outputs import work_directory
from ..real_files import reason
from ..survey.guest_folders import MOST_NESTED
from . import guests
from .evidence import Evidence, MetFolder, Problem, ReadOptions
from .unpack import Unpacker
from .unpack_selection import Selection

_MOST_BYTES = 16 << 20
_EMPTY_TAR = bytes(1024)  # the layer of a step that changed no file
_MOST_PASSES = 4
_MOST_MANIFESTS = 1000
_NAMES = ("io.containerd.image.name", "org.opencontainers.image.ref.name")


def read(evidence: Evidence, met: MetFolder, catalog: Catalog, options: ReadOptions) -> None:
    """Each layer is read by itself, so that a file which a later one deletes or replaces is read too."""
    root, options = met.root, options._replace(depth=met.depth)
    top = root.host_path(met.folder.local)
    layers: Dict[str, str] = {}
    for listing in (_of_docker, _of_oci):
        for path, name in listing(evidence, root, top):
            layers.setdefault(join(top, path), name)
    if not layers:
        why = "a container image whose layers could not be listed"
        evidence.gaps.append(Gap("guest", outside(met.outer, root.shown(top)), 0, why, "give each layer as an input"))
    for path, name in layers.items():
        local = root.resolve(path)
        shown, size = outside(met.outer, root.shown(path)), root.lstat(local).st_size if local else 0
        if not local:
            evidence.gaps.append(Gap("guest", shown, 0, f"a layer of {name} is missing", "save the image again"))
        elif not options.guests or options.depth >= MOST_NESTED:
            advice = "give it as an input" if options.guests else "run again without --no-guests"
            evidence.gaps.append(Gap("guest", shown, size, f"a layer of {name} was not read", advice))
        else:
            try:
                _read_layer(evidence, root, local, shown, f"container:{name}", catalog, options)
            except Fatal as error:
                if is_full_disk(error):
                    raise
                why = f"a layer of {name} could not be read: {str(error).partition(': ')[2]}"
                evidence.gaps.append(Gap("guest", shown, size, why, "run again with --salvage"))


def _read_layer(
    evidence: Evidence, root: TreeRoot, local: str, prefix: str, name: str, catalog: Catalog, options: ReadOptions
) -> None:
    real = root.fs.real_file(local, lambda why: evidence.problems.append(Problem(prefix, why, prefix)))
    if root.fs.read(local, len(_EMPTY_TAR)) == _EMPTY_TAR:
        return
    directory = evidence.resources.enter_context(work_directory(options.work_dir))
    unpacker = Unpacker(real, directory, Selection.of_all(catalog), options)
    unpacker.unpack()
    layer = TreeRoot(unpacker.tree.top, unpacker.tree)
    for _ in range(_MOST_PASSES - 1):  # a trial shows which other members are needed
        trial = Evidence(evidence.input, "loose")
        with trial.resources:
            guests.read(trial, layer, name, prefix + "!", catalog, options)
        if not unpacker.fetch_missed():
            break
    guests.read(evidence, layer, name, prefix + "!", catalog, options)
    evidence.gaps += unpacker.gaps(prefix)
    evidence.problems += [
        Problem(prefix if one.path == real else f"{prefix}!/{one.path}", one.why) for one in unpacker.problems
    ]


def _of_docker(evidence: Evidence, root: TreeRoot, top: str) -> Iterator[Tuple[str, str]]:
    """The path of each layer, and the name of its image."""
    for image in _objects(_load(evidence, root, join(top, "manifest.json"))):
        tags, layers = image.get("RepoTags"), image.get("Layers")
        name = str(tags[0]) if tags and isinstance(tags, list) else _short(str(image.get("Config", "")))
        yield from ((str(layer), name) for layer in (layers if isinstance(layers, list) else ()))


def _of_oci(evidence: Evidence, root: TreeRoot, top: str) -> Iterator[Tuple[str, str]]:
    pending = [("index.json", "")]
    for path, name in pending:  # grows on the way
        for document in _objects(_load(evidence, root, join(top, path))):
            # Attestations and signatures are listed as layers too, but hold no files.
            layers = (one for one in _objects(document.get("layers")) if "json" not in str(one.get("mediaType")))
            yield from ((_blob(layer), name) for layer in layers)
            for one in _objects(document.get("manifests")) if len(pending) < _MOST_MANIFESTS else ():
                own = (notes[key] for notes in _objects(one.get("annotations")) for key in _NAMES if key in notes)
                pending.append((_blob(one), name or str(next(own, "")) or _short(_blob(one))))


def _load(evidence: Evidence, root: TreeRoot, path: str) -> Any:
    """None if it is not there: an index names every platform's manifest, and usually only one was saved."""
    local = root.resolve(path)
    try:
        return json.loads(decode(root.fs.read(local, _MOST_BYTES))) if local else None
    except (OSError, ValueError, RecursionError) as error:
        evidence.problems.append(Problem(root.shown(path), reason(error), root.shown(path)))
        return None


def _objects(value: Any) -> Iterator[Dict[str, Any]]:
    return (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict))


def _blob(descriptor: Dict[str, Any]) -> str:
    return "blobs/" + str(descriptor.get("digest")).replace(":", "/")


def _short(path: str) -> str:
    return re.sub(r".*/", "", path)[:12] or "unnamed"
