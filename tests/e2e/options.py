"""Command-line options. As a plugin they are known before pytest looks at any path."""

import pytest

from support.paths import SANITIZED_BINARY

pytest.register_assert_rewrite(
    "support.changing",
    "support.client",
    "support.comparison",
    "support.editions",
    "support.exporting",
    "support.filter_checks",
    "support.geoparquet",
    "support.power_cut",
    "support.site",
    "support.traffic",
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the long tests")
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="as --slow, with every step of the sweeps, all the kills and the whole soak",
    )
    parser.addoption("--seed", type=int, default=1, help="seed of the random places and queries")
    parser.addoption("--waypost", default=SANITIZED_BINARY, help="the binary to test")


def pytest_configure(config):
    config.option.slow |= config.option.exhaustive


def pytest_report_header(config):
    return f"waypost: {config.getoption('waypost')}, seed: {config.getoption('seed')}"


def pytest_runtest_setup(item):
    for option in ("exhaustive", "slow"):
        if item.get_closest_marker(option) and not item.config.getoption(option):
            pytest.skip(f"needs --{option}")


@pytest.fixture(scope="session")
def sized(pytestconfig):
    """Chooses a test's size by the options."""

    def choose(*, plain=None, slow, exhaustive):
        if pytestconfig.getoption("exhaustive"):
            return exhaustive
        return slow if pytestconfig.getoption("slow") else plain

    return choose


@pytest.fixture
def figure(request):
    """Takes a line for the end of the report, such as how many faults were injected."""
    return lambda text: request.node.user_properties.append(("figure", text))


def pytest_terminal_summary(terminalreporter):
    stats = terminalreporter.stats
    lines = [
        f"{report.head_line}: {text}"
        for report in stats.get("passed", []) + stats.get("failed", [])
        for name, text in getattr(report, "user_properties", [])
        if name == "figure"
    ]
    if lines:
        terminalreporter.section("figures")
        terminalreporter.line("\n".join(sorted(lines)))
