"""What every benchmark needs: its setting, fair turns, and one way to print."""

import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from support.paths import RELEASE_BINARY
from support.program import Program

WAYPOST = Program(RELEASE_BINARY, checks={})


@dataclass(frozen=True)
class Setting:
    pbf: Path | None
    large: Path | None
    cities: Path | None
    scratch: Path
    rounds: int
    seconds: int
    seed: int


def timed(work):
    def run():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return run


def alternate(rounds, *contenders):
    """Returns each contender's results. Taking turns spreads the machine's drift over them all."""
    for warm_up in contenders:
        warm_up()
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return list(zip(*results, strict=True))


def report(label, values, unit, decimals=2):
    middle, low, high = (f"{pick(values):,.{decimals}f}" for pick in (median, min, max))
    print(f"  {label:<34}{middle:>10} {unit:<4} [{low} to {high}]", flush=True)


def report_ratio(label, numerators, denominators, target):
    """Prints the ratio within each round, and returns whether its median reaches the target."""
    ratios = [above / below for above, below in zip(numerators, denominators, strict=True)]
    met = median(ratios) >= target
    report(label, ratios, "x")
    print(f"  target: at least {target} x, {'met' if met else 'MISSED'}")
    return met


def report_ceiling(label, values, unit, most):
    """Prints the values, and returns whether their median stays within the target."""
    met = median(values) <= most
    report(label, values, unit)
    print(f"  target: at most {most:,} {unit}, {'met' if met else 'MISSED'}")
    return met
