"""For `detect` and `verify`: a folder of host archives, taken one at a time as `report` takes it."""

from typing import List

from ..inputs import host_archives
from ..timeline import saved_timeline


def members(path: str) -> List[str]:
    """Nothing if `path` is one input. Earlier outputs among the archives are no evidence."""
    found = host_archives.expand([path], "", saved_timeline.find)
    paths = [one.path for one in found if one.in_batch and not saved_timeline.find(one.path)]
    # One folder is a collection as unpacking often leaves it. One disk is read with whatever lies beside it.
    return [] if len(paths) == 1 and not host_archives.is_archive(paths[0]) else paths
