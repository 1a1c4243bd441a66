"""For `detect` and `verify`: a folder of host archives, taken one at a time as `report` takes it."""

import os
from typing import List

from ..inputs import host_archives
from ..timeline import saved_timeline


def members(path: str) -> List[str]:
    """Nothing if `path` is one input. Earlier outputs among the archives are no evidence."""
    found = host_archives.expand([path], "", saved_timeline.find)
    paths = [one.path for one in found if one.in_batch and not saved_timeline.find(one.path)]
    is_a_wrapped_collection = len(paths) == 1 and os.path.isdir(paths[0])  # as unpacking one often leaves it
    return [] if is_a_wrapped_collection else paths
