"""The index is only a cache of the Parquet parts."""

import shutil

import pytest

from support import pbf, synthetic


def delete_all(data):
    shutil.rmtree(data.path / "index")


def delete_one(data):
    data.index_files()[-1].unlink()


def overwrite_headers(data):
    for path in data.index_files():
        with path.open("r+b") as file:
            file.write(b"\xff" * 64)


def flip_a_bit_behind_the_magic(data):
    for path in data.index_files():
        content = bytearray(path.read_bytes())
        content[17] ^= 0x40
        path.write_bytes(content)


def cut_in_half(data):
    for path in data.index_files():
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def empty(data):
    data.index_files()[0].write_bytes(b"")


def use_another_datasets(data):
    for path in data.index_files():
        shutil.copyfile(data.index_files("other")[0], path)


def answers(service, queries):
    return [service.near(dataset="sample", **query)["features"] for query in queries]


@pytest.mark.parametrize(
    "damage",
    [
        delete_all,
        delete_one,
        overwrite_headers,
        flip_a_bit_behind_the_magic,
        cut_in_half,
        empty,
        use_another_datasets,
    ],
)
def test_a_damaged_index_is_rebuilt_with_the_same_answers(damage, serve, data, rng):
    service = serve("--part-rows", 400)
    service.load(pbf.extract(synthetic.world(rng, 1500)))
    service.load(pbf.extract(synthetic.street(5)), "other")
    queries = [synthetic.random_query(rng, region, True) for region in [*synthetic.REGIONS] * 4]
    queries.append({"lat": 0, "lon": 0, "limit": 10_000})
    before = answers(service, queries)
    service.stop()

    damage(data)
    assert answers(serve(), queries) == before
    assert len(data.index_files()) == len(data.parts())


def test_a_sound_index_is_reused(waypost, serve, data, write_file):
    def identities():
        return [(file.stat().st_ino, file.stat().st_mtime_ns) for file in data.index_files()]

    waypost.import_file(write_file(pbf.extract(synthetic.street(5))), data)
    built_by_the_import = identities()
    assert built_by_the_import
    assert serve().count() == 5
    assert identities() == built_by_the_import
