"""Jobs, queries and replacement together, under ThreadSanitizer. Nothing is suppressed."""

from contextlib import ExitStack

import pytest

from support import pbf, synthetic
from support.editions import Edition
from support.paths import THREAD_BINARY
from support.program import STRICT_CHECKS, Program
from support.redis_server import RedisServer
from support.sweep import side_by_side
from support.traffic import Traffic

EDITIONS = (Edition(0, 40), Edition(1, 70))
CHECKS = STRICT_CHECKS | {"TSAN_OPTIONS": "exitcode=99:second_deadlock_stack=1"}
ZONE = b"""{"type": "Feature", "properties": {"name": "all"}, "geometry":
    {"type": "Polygon", "coordinates": [[[8, 46], [10, 46], [10, 48], [8, 48], [8, 46]]]}}"""
SIZES = {edition.size for edition in EDITIONS}


def replace(service, turns):
    loaded = (EDITIONS[turn % 2] for turn in range(turns))
    return {service.load(edition.content())["version"]: edition for edition in loaded}


def import_cancel_and_delete(service, content, turns):
    for _ in range(turns):
        kept, cancelled = (service.submit(content, "other") for _ in range(2))
        assert service.delete(f"/jobs/{cancelled['id']}").status in (200, 409)
        assert service.finish(kept)["state"] == "done"
        assert service.finish(cancelled)["state"] in ("cancelled", "done")
        assert service.count(dataset="other", where="amenity LIKE 'caf%'", q="e") > 0
        assert service.delete("/datasets/other").status == 204


def replace_regions_and_watch(service, turns):
    for _ in range(turns):
        assert service.put_regions(ZONE).status == 200
        assert service.count(dataset="sample", within="zones/all") in SIZES
        for path in ("/jobs", "/datasets", "/metrics", "/collections/sample/items"):
            assert service.get(path).status == 200


@pytest.mark.slow
@pytest.mark.parametrize("buffer", ["memory", "redis"])
def test_no_race(buffer, serve, rng, sized, figure, tmp_path):
    assert THREAD_BINARY.exists(), "tests/run --slow builds it"
    turns = sized(slow=3, exhaustive=30)
    other = pbf.extract(synthetic.world(rng, 600), per_block=100)
    with ExitStack() as stack:
        flags = ["--threads", 4, "--part-rows", 50, "--memory", "1M"]
        if buffer == "redis":
            flags += ["--redis", stack.enter_context(RedisServer(tmp_path)).url]
        service = serve(*flags, program=Program(THREAD_BINARY, checks=CHECKS))
        with Traffic(service, EDITIONS, connections=12) as traffic:
            published, *_ = side_by_side(
                lambda: replace(service, 4 * turns),
                lambda: import_cancel_and_delete(service, other, turns),
                lambda: replace_regions_and_watch(service, 8 * turns),
            )
        assert traffic.assert_answered_from(published) > 1
        figure(f"{traffic.answers} answers beside {len(service.jobs())} jobs")
        service.stop()
