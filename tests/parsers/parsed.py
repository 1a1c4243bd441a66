"""One timeline for all the tests of a module."""

import pytest

import support


def timeline_of(build, *options):
    """A pytest fixture: the timeline of the image that `build` writes."""

    @pytest.fixture(scope="module")
    def found(tmp_path_factory):
        root = tmp_path_factory.mktemp("image")
        build(root)
        return support.Timeline(root, *options)

    return found
