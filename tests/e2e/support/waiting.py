"""Waiting for something to happen without assuming how long it takes."""

import time

# Only a hang should reach this, however busy the machine is.
PATIENCE_S = 120


def eventually(condition, description, patience_s=PATIENCE_S):
    """Returns the first true value of `condition()`."""
    give_up = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < give_up, f"gave up waiting until {description}"
        time.sleep(0.02)
    return value
