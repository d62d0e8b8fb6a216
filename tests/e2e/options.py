"""Command-line options. As a plugin they are known before pytest looks at any path."""

import pytest

from support.paths import SANITIZED_BINARY

pytest.register_assert_rewrite(
    "support.client", "support.comparison", "support.geoparquet", "support.filter_checks"
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that take minutes")
    parser.addoption("--seed", type=int, default=1, help="seed of the random places and queries")
    parser.addoption("--waypost", default=SANITIZED_BINARY, help="the binary to test")


def pytest_report_header(config):
    return f"waypost: {config.getoption('waypost')}, seed: {config.getoption('seed')}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("slow"):
        pytest.skip("needs --slow")
