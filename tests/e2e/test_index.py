"""The index is only a cache of the Parquet parts."""

import fcntl
import shutil
import signal
import time

import pytest

from support import extracts, pbf, synthetic
from support.folder import LAYERS, DataFolder
from support.waiting import eventually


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


def flip_a_bit_in_each_block(paths):
    """The end of each file is spared, so that it still opens and the damage is met by a query."""
    assert paths
    for path in paths:
        content = bytearray(path.read_bytes())
        for at in range(5, len(content) * 3 // 4, 4096):
            content[at] ^= 0x04
        path.write_bytes(content)


def damage_the_segments(data):
    flip_a_bit_in_each_block(data.index_files())


def damage_the_directory(data):
    flip_a_bit_in_each_block(data.index_files(pattern="*.directory"))


def damage_the_lexicon(data):
    flip_a_bit_in_each_block(data.index_files(pattern="lexicon"))


def delete_all_but_the_segments(data):
    for path in set(data.index_files(pattern="*")) - set(data.index_files()):
        path.unlink()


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


def numbered_shops(rng, count):
    """Enough for several row groups, each shop with a name and a tag of its own."""
    lines = (
        f"Shop {n},r{n},{rng.uniform(40, 50):.5f},{rng.uniform(0, 10):.5f}"
        for n in range(1, count + 1)
    )
    return "\n".join(["name,ref,lat,lon", *lines]).encode()


@pytest.mark.parametrize(
    "damage",
    [damage_the_segments, damage_the_directory, damage_the_lexicon, delete_all_but_the_segments],
)
def test_damage_inside_a_file_is_never_served_and_is_mended(
    damage, waypost, serve, data, write_file, rng
):
    waypost.import_file(write_file(numbered_shops(rng, 20_000), "shops.csv"), data)
    numbers = rng.sample(range(1, 20_001), 8)

    def ask(service):
        found = [service.near(45, 5, tag=f"ref=r{n}")["features"] for n in numbers]
        found += [service.get(f"/search?q=shop+{n}&limit=1").json()["features"] for n in numbers]
        found += [[service.get(f"/collections/sample/items/{n}").json()] for n in numbers]
        return [[feature["id"] for feature in features] for features in found]

    def sound_files():
        return {path.name: path.stat().st_size for path in data.index_files(pattern="*")}

    sizes = sound_files()
    damage(data)
    spoilt = {path: path.read_bytes() for path in data.index_files(pattern="*")}
    service = serve()
    assert ask(service) == [[str(n)] for n in numbers] * 3

    def is_mended():
        now = {path: path.read_bytes() for path in data.index_files(pattern="*")}
        return now != spoilt and sound_files().keys() == sizes.keys()

    eventually(is_mended, "the index is written again")
    assert ask(service) == [[str(n)] for n in numbers] * 3


def test_only_the_drafts_of_dead_writers_are_removed(waypost, serve, data, write_file):
    waypost.import_file(write_file(pbf.extract(synthetic.street(5))), data)
    dead, living = (data.index_files()[0].with_name(f".draft-locked-{n}") for n in (1, 2))
    dead.write_bytes(b"half a file")
    living.write_bytes(b"half a file")
    with living.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert serve().count() == 5
        eventually(lambda: not dead.exists(), "the dead draft is gone")
        assert living.exists()


def test_the_summary_of_another_dataset_is_not_served(waypost, serve, data, write_file, rng):
    waypost.import_file(write_file(numbered_shops(rng, 9), "shops.csv"), data)
    (summary,) = data.index_files(pattern="summary")
    of_the_shops = summary.read_bytes()
    waypost.import_file(write_file(pbf.extract(synthetic.street(5))), data)
    (summary,) = data.index_files(pattern="summary")
    own = summary.read_bytes()
    summary.write_bytes(of_the_shops)
    serve()
    eventually(lambda: summary.read_bytes() == own, "the summary is made again")


def test_an_import_outlives_the_deletion_of_its_index(waypost, serve, data, write_file, rng):
    source = write_file(numbered_shops(rng, 60_000), "shops.csv")
    with waypost.spawn("import", source, "--data", data, "--dataset", "sample") as process:
        while process.poll() is None and not (drafts := list(data.path.glob("index/*/*/.draft-*"))):
            time.sleep(0.002)
        drafts[0].unlink(missing_ok=True)
        assert process.wait() == 0
    assert serve().count(tag="ref=r777") == 1


def test_an_import_makes_its_lost_parts_again(waypost, data, tmp_path):
    def import_and_lose_parts(folder):
        """Returns whether it lost some in time, which is before the commit can have looked."""
        flags = "--data", folder, "--dataset", "sample", "--objects", "all", "--part-rows", 300
        with waypost.spawn("import", extracts.helsinki(), *flags) as process:
            while process.poll() is None and not list(folder.path.glob("index/*/*/s*.idx")):
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            is_early = not list(folder.path.glob("index/*/*/lexicon"))
            lost = list(folder.path.glob("store/sample/*/**/part.parquet")) if is_early else []
            for part in lost:
                part.unlink()
            process.send_signal(signal.SIGCONT)
            assert process.wait() == 0
        return bool(lost)

    waypost.import_file(extracts.helsinki(), data, "--objects", "all", "--part-rows", 300)
    folders = (DataFolder(tmp_path / f"attempt{i}") for i in range(30))
    mended = next(filter(import_and_lose_parts, folders))
    for layer in LAYERS:
        ours, theirs = (each.parts(layer=layer) for each in (mended, data))
        assert ours.keys() == theirs.keys()
        assert all(ours[cell].read_bytes() == theirs[cell].read_bytes() for cell in ours)


def test_a_change_among_many_datasets_is_noticed_out_of_turn(waypost, serve, data, write_file):
    waypost.import_file(write_file(pbf.extract(synthetic.street(5))), data)
    for number in range(400):
        shutil.copytree(data.path / "store/sample", data.path / f"store/copy{number}")
    service = serve()
    eventually(lambda: service.get("/readyz").status == 200, "every index is built", 120)

    # In their turns, these two would be read about 25 seconds apart.
    for name in ("copy100", "copy280"):
        (data.path / "store" / name / "CURRENT").unlink()
        path = f"/count?dataset={name}"
        eventually(lambda path=path: service.get(path).status == 404, f"{name} is gone", 10)
