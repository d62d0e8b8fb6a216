"""Runs the steps of a sweep, and goes on after a failure so that one run shows them all."""

import queue
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

RIGHT, REFUSED, MISSED = "right answer", "clear error", "not reached"
FAILURES_SHOWN = 12


def some(steps, count, rng):
    """A seeded few of the steps, or all of them if `count` is None."""
    steps = list(steps)
    return steps if count is None else rng.sample(steps, min(count, len(steps)))


def side_by_side(*tasks):
    with ThreadPoolExecutor(len(tasks)) as pool:
        return [future.result() for future in [pool.submit(task) for task in tasks]]


def sweep(steps, lane, figure, lanes=1, spares=()):
    """`lane()` is a context that gives a function from a step to its outcome.

    A lane takes steps until one fails. A new one then starts, since that may have spoilt it. For a
    step that is not reached, such as a late poll, one of the `spares` is taken.
    """
    waiting, outcomes, failures = queue.SimpleQueue(), [], []
    spares = iter(spares)
    for step in steps:
        waiting.put(step)

    def work():
        while not waiting.empty() and len(failures) < FAILURES_SHOWN:
            step = "the start of a lane"
            try:
                with lane() as take, suppress(queue.Empty):
                    while len(failures) < FAILURES_SHOWN:
                        step = waiting.get_nowait()
                        outcomes.append(outcome := take(step))
                        if outcome == MISSED and (spare := next(spares, None)):
                            waiting.put(spare)
            except Exception as error:
                failures.append(f"{step}: {''.join(traceback.format_exception(error, limit=-3))}")

    side_by_side(*[work] * lanes)
    tally = Counter(outcomes)
    injected = len(outcomes) - tally[MISSED] + len(failures)
    details = ", ".join(f"{name}: {count}" for name, count in sorted(tally.items()))
    figure(f"{injected} faults ({details})")
    assert not failures, "\n".join(failures)
    assert injected > len(steps) / 2, "most steps were never reached"
