"""256 connections query while the dataset is replaced again and again."""

import itertools
import time
from statistics import median

import pytest

from support.editions import Edition
from support.paths import RELEASE_BINARY
from support.program import Program
from support.traffic import Traffic
from support.waiting import eventually

CONNECTIONS = 256
EDITIONS = (Edition(0, 40), Edition(1, 70))
# Replaced versions pile up for twice the deadline. An even pace keeps that pile even.
DEADLINE_S = 5
REPLACEMENT_PERIOD_S = 0.2
MEMORY_SLACK = 4 << 20
DESCRIPTOR_SLACK = 8


def levels(samples):
    """Over the middle third of the run, and over the last."""
    third = len(samples) // 3
    return median(samples[third : 2 * third]), median(samples[2 * third :])


@pytest.mark.slow
def test_soak(serve, data, sized, figure):
    # The sanitizer holds freed memory back, which would look like growth.
    service = serve("--part-rows", 20, "--deadline", DEADLINE_S, program=Program(RELEASE_BINARY))
    at_rest = service.descriptors()
    published, memory, descriptors = {}, [], []
    turns = itertools.cycle([(edition, edition.content()) for edition in EDITIONS])

    with Traffic(service, EDITIONS, CONNECTIONS) as traffic:
        end = time.monotonic() + sized(slow=20, exhaustive=300)
        while traffic.is_sound() and (time.monotonic() < end or len(published) < 30):
            due = time.monotonic() + REPLACEMENT_PERIOD_S
            edition, content = next(turns)
            published[service.load(content)["version"]] = edition
            time.sleep(max(0, due - time.monotonic()))
            memory.append(service.own_memory_bytes())
            descriptors.append(service.descriptors())

    answering = traffic.assert_answered_from(published)
    (memory_before, memory_after), (open_before, open_after) = levels(memory), levels(descriptors)
    figure(
        f"{traffic.answers} answers from {answering} versions, {len(published)} replacements; from"
        f" the middle third to the last, memory {memory_before / 1e6:.1f} to"
        f" {memory_after / 1e6:.1f} MB, descriptors {open_before:.0f} to {open_after:.0f}"
    )
    assert answering > 5
    assert memory_after < memory_before + MEMORY_SLACK
    assert CONNECTIONS <= open_after < open_before + DESCRIPTOR_SLACK

    def holds_only_the_kept_versions():
        mapped = [line for line in service.mappings() if str(data) in line]
        last = data.current()
        return data.versions() == set([*published][-3:]) and all(last in line for line in mapped)

    eventually(holds_only_the_kept_versions, "the replaced versions are removed and unmapped")
    eventually(lambda: service.descriptors() <= at_rest, "every descriptor is closed again")
