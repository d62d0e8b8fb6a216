"""`where`, `within` and `by` on real Hive, beside the local engine and the tests' evaluator."""

import pytest

from support import filter_checks
from support.engines import ENGINES, Engine

pytestmark = pytest.mark.slow


@pytest.fixture
def grid(serve_cluster, rng):
    service = serve_cluster()
    return [Engine(service, name) for name in ENGINES], filter_checks.load_grid(service, rng)


@pytest.mark.parametrize("turns", [40, pytest.param(500, marks=pytest.mark.slow)])
def test_random_filters_select_the_same_rows(turns, grid, rng):
    filter_checks.assert_random_filters(*grid, rng, turns)


def test_within_and_groups_are_the_same(grid):
    filter_checks.assert_within(*grid)
    filter_checks.assert_groups(*grid)


def test_numbers_compare_exactly_on_hive(serve_cluster):
    service = serve_cluster()
    places = filter_checks.load_close_numbers(service)
    literals = ["9007199254740993", "-0.1", "0"]
    filter_checks.assert_exact_numbers([Engine(service, "hive")], places, literals)
