"""Holds a service's answers against the oracle's."""

import pytest

from support import oracle
from support.client import distances, ids

# Two right implementations can round one distance to neighbouring millimetres.
ROUNDING_M = 0.0011


def assert_answers_like_a_scan(client, places, limit, **query):
    """Checks /near and /count, and returns how many places match."""
    expected = oracle.nearest(places, **query)
    first = expected[:limit]
    page = client.near(limit=limit, **query)

    assert ids(page) == [place.feature_id for _, place in first], query
    assert distances(page) == pytest.approx([d for d, _ in first], rel=0, abs=ROUNDING_M), query
    for feature, (_, place) in zip(page["features"], first, strict=True):
        assert feature["geometry"] == {"type": "Point", "coordinates": [place.lon, place.lat]}
        assert feature["properties"]["tags"] == place.tags
        assert feature["properties"]["name"] == place.tags.get("name")

    if "radius" not in query:
        query = {name: value for name, value in query.items() if name not in ("lat", "lon")}
    assert client.count(**query) == len(expected), query
    return len(expected)
