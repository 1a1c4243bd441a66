"""The root that a collection reads: it enters a live host's mounted volumes, and fetches no folder from the cloud."""

import errno
import os
import stat
from typing import Dict, List, Set

from ..discovery import systems
from ..discovery.search import status_of
from ..fs.root import Root, is_within
from ..real_files import IN_THE_CLOUD, is_link, is_placeholder
from ..windows import plain


class Disk(Root):
    def __init__(self, local_root: str, live: bool = False) -> None:
        super().__init__(local_root, live=live)
        self._enters_mounts = bool(systems.drive_of(self))
        self._mounts: Dict[int, Set[str]] = {}  # where each volume has been met
        self._in_cloud: Set[str] = set()

    def lstat(self, local: str) -> os.stat_result:
        # Even asking for one name in such a folder fetches its listing.
        if self._in_cloud and os.path.dirname(local) in self._in_cloud:
            raise OSError(errno.EINVAL, IN_THE_CLOUD, local)
        status = super().lstat(local)
        if stat.S_ISDIR(status.st_mode) and is_placeholder(status):
            self._in_cloud.add(local)
        if self._enters_mounts and is_link(status) and self._is_mount(local):
            return self._mounted(local, status)
        return status

    def listdir(self, local: str) -> List[str]:
        status = status_of(self, local)
        if status and is_placeholder(status):
            raise OSError(errno.EINVAL, IN_THE_CLOUD, local)
        return super().listdir(local)

    def _is_mount(self, local: str) -> bool:
        """Windows mounts a volume on a folder with a junction. Before 3.8, Python cannot read a junction's text."""
        text = self.link_text(local)
        return systems.names_volume(text) if text else os.path.ismount(plain(local))

    def _mounted(self, local: str, link: os.stat_result) -> os.stat_result:
        """The top of a mounted volume, such as a profile disk. One that is mounted inside itself stays a link."""
        top = os.stat(local)
        places = self._mounts.setdefault(top.st_dev, set())
        if any(is_within(os.path.dirname(local), place) for place in places):
            return link
        places.add(local)
        return top
