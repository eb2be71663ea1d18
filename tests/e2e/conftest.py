"""Fixtures shared by the end-to-end tests."""

import os

import pytest

pytest.register_assert_rewrite("harness", "hazard_cases")

from harness import CLANG_VERSIONS, MODES, Workspace  # noqa: E402


def pytest_collection_modifyitems(config, items):
    if os.environ.get("ARCPROF_TEST_FULL") != "1":
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def work(tmp_path):
    """An empty workspace with the newest clang."""
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def module_work(tmp_path_factory):
    """One workspace for a whole test file, for a profile that many tests read."""
    return Workspace(tmp_path_factory.mktemp("module"))


@pytest.fixture(params=CLANG_VERSIONS, ids="clang{}".format)
def clang(request):
    """Repeats a test for each supported clang."""
    return request.param


@pytest.fixture(params=MODES)
def mode(request):
    """Repeats a test for each mode that records."""
    return request.param
