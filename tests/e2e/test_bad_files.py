"""A bad file fails its job, says why, and changes nothing."""

import lzma
import re
import zlib

import pytest

from support import pbf, synthetic
from support.pbf import Block, Node, bytes_field, number_field

GOOD = pbf.extract(synthetic.street(20), per_block=10)
HISTORY = pbf.header(required=[*pbf.REQUIRED_FEATURES, "HistoricalInformation"])
PLACE_IN_FILE = r"(offset|byte) \d+"


def with_blob(raw_size, codec_field, content):
    return GOOD + pbf.frame(
        "OSMData", number_field(2, raw_size) + bytes_field(codec_field, content)
    )


def with_tag_column(keys_vals):
    return GOOD + Block().dense([Node(99, 0, 0)], keys_vals=keys_vals).encode()


# Each file, and a pattern that its error must match.
BAD_FILES = {
    "cut_short": (GOOD[:-10], PLACE_IN_FILE),
    "html": (b"<!DOCTYPE html>\n<html><body>404 Not Found</body></html>", "HTML"),
    "empty": (b"", "empty"),
    "cut_osm_xml": (b'<?xml version="1.0"?>\n<osm version="0.6"><node id=', "XML"),
    "history": (HISTORY + Block().dense([Node(1, 0, 0)]).encode(), "osmium time-filter"),
    "unknown_feature": (pbf.header(required=["OsmSchema-V0.6", "Teleports"]), "Teleports"),
    "no_header": (Block().dense([Node(1, 0, 0)]).encode(), "header"),
    "lzma": (with_blob(1, 4, lzma.compress(b"x")), "lzma"),
    "damaged_zlib": (with_blob(99, 3, b"not zlib"), PLACE_IN_FILE),
    "huge_blob": (with_blob(2**31 - 1, 3, zlib.compress(b"x")), PLACE_IN_FILE),
    "understated_size": (with_blob(10, 3, zlib.compress(bytes(1 << 20))), PLACE_IN_FILE),
    "string_out_of_range": (with_tag_column([7, 8, 0]), PLACE_IN_FILE),
    "key_without_value": (with_tag_column([7]), PLACE_IN_FILE),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_fails_and_the_old_version_stays(name, service, data):
    content, reason = BAD_FILES[name]
    version = service.load(GOOD)["version"]
    before = service.near(47, 9)

    job = service.finish(service.submit(content))
    assert job["state"] == "failed"
    assert re.search(reason, job["error"], re.IGNORECASE), job["error"]
    assert service.near(47, 9) == before
    assert data.current() == version
    assert data.versions() == {version}


def test_a_cut_file_fails_before_anything_is_decoded(service):
    job = service.finish(service.submit(pbf.extract(synthetic.street(5000))[:-10]))
    assert (job["state"], job["counts"]["read"]) == ("failed", 0)
    assert service.datasets() == {}


def test_a_file_cut_at_any_byte_fails_unless_a_blob_ends_there(service):
    head = pbf.header(codec="raw")
    content = head + Block().dense([Node(1, 47, 9)]).encode("raw")
    whole_at = [
        length
        for length in range(1, len(content) + 1)
        if service.finish(service.submit(content[:length]))["state"] == "done"
    ]
    assert whole_at == [len(head), len(content)]


@pytest.mark.parametrize("dense", [True, False])
def test_flipped_bits_give_a_dataset_or_a_reason(dense, service, rng):
    original = pbf.extract(synthetic.street(4), codec="raw", dense=dense)
    for _ in range(60):
        content = bytearray(original)
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        job = service.finish(service.submit(bytes(content)))
        if job["state"] == "done":
            assert len(service.near(47, 9)["features"]) == job["counts"]["places"]
        else:
            assert job["state"] == "failed"
            assert job["error"]
