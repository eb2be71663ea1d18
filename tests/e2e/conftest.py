"""Fixtures shared by the end-to-end tests."""

import os
import zlib

import pytest

pytest.register_assert_rewrite("harness", "hazard_cases")

from harness import CLANG_VERSIONS, MODES, Workspace  # noqa: E402


def is_quick(item):
    """A quick run gives each test that repeats for every clang just one of them, by its name."""
    if item.get_closest_marker("full"):
        return False
    if "repeats_by_clang" not in item.fixturenames:
        return True
    clang = item.callspec.params["repeats_by_clang"]
    turn = zlib.crc32(item.name.replace(f"clang{clang}", "").encode())
    return clang == CLANG_VERSIONS[turn % len(CLANG_VERSIONS)]


def pytest_collection_modifyitems(config, items):
    if os.environ.get("ARCPROF_TEST_FULL") != "1":
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


@pytest.fixture
def work(tmp_path):
    """An empty workspace with the newest clang."""
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def module_work(tmp_path_factory):
    """One workspace for a whole test file, for a profile that many tests read."""
    return Workspace(tmp_path_factory.mktemp("module"))


@pytest.fixture(params=CLANG_VERSIONS, ids="clang{}".format)
def repeats_by_clang(request):
    """Apart from `clang`, which a test may override with versions of its own choice."""
    return request.param


@pytest.fixture
def clang(repeats_by_clang):
    """Repeats a test for an old clang and a new one."""
    return repeats_by_clang


@pytest.fixture(params=MODES)
def mode(request):
    """Repeats a test for each mode that records."""
    return request.param
