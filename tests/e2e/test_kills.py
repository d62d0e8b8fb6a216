"""A kill at any moment leaves one whole version, and the accepted job finishes after a restart."""

import time

import pytest

from support import pbf, synthetic
from support.paths import RELEASE_BINARY
from support.program import Program
from support.waiting import eventually

SIZES = (3000, 4000)


@pytest.mark.parametrize("kills", [6, pytest.param(200, marks=pytest.mark.slow)])
def test_kills_during_replacements(kills, serve, data, rng):
    def start():
        return serve("--part-rows", 500, "--deadline", 5, program=Program(RELEASE_BINARY))

    files = [pbf.extract(synthetic.street(size)) for size in SIZES]
    service = start()
    began = time.monotonic()
    service.load(files[1])
    job_s = time.monotonic() - began

    for turn in range(kills):
        job = service.submit(files[turn % 2])
        time.sleep(rng.uniform(0, job_s))
        service.kill()
        assert len(data.rows()) in SIZES

        service = start()
        assert service.count() in SIZES
        assert service.finish(job)["state"] == "done"
        assert service.count() == SIZES[turn % 2]
        assert sorted(row["id"] for row in data.rows()) == list(range(1, SIZES[turn % 2] + 1))
    eventually(lambda: not data.work_files(), "the dead jobs' files are removed")
