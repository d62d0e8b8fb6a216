"""Over pending changes every route answers as after a checkpoint, whose rows are an import's."""

import csv
import io

import pytest

from support import every_route
from support.extracts import DATA, helsinki
from support.folder import LAYERS, DataFolder
from support.histories import History, diff, run_osmium

REAL = ["andorra-2021", "monaco-2023", "munich-2020", "fiji-ferry-antimeridian"]
FLAGS = ("--keep-versions", 99, "--part-rows", 3000)
WORDS = ["Anchor", "Bell", "Crown", "Dolphin", "Eagle", "Fox", "Globe", "Harp", "Ivy", "Jolly"]


def run_history(service, data, rng, change, undo, steps):
    """Checkpoints race with the changes and rollbacks, and the last few stay pending."""
    checkpoints, undoable = [], 0
    for _ in range(steps):
        if rng.random() < 0.35:
            checkpoints.append(service.begin_checkpoint())
        if undoable and rng.random() < 0.3:
            service.roll_back().json()
            undo()
            undoable -= 1
        else:
            undoable += change()
    assert {service.finish(job)["state"] for job in checkpoints} <= {"done"}
    with data.without_checkpoints():
        for _ in range(steps):
            change()
        assert service.dataset()["pending_changes"]
        yield


def compare_with_checkpoint(history, service, serve, choose_probes, has_layers):
    for _ in history:
        probes = choose_probes()
        pending = every_route.answers(service, probes, has_layers)
        replaying = serve(*FLAGS)
        replayed = every_route.answers(replaying, probes, has_layers)
        replaying.stop()
    service.checkpoint()
    assert service.dataset()["pending_changes"] == 0
    whole = every_route.answers(service, probes, has_layers)
    every_route.assert_alike(pending, whole)
    every_route.assert_alike(replayed, whole)


def extracts():
    real = (DATA / f"osm/{name}.osm.pbf" for name in REAL)
    return [None, *(pytest.param(p, id=p.name, marks=pytest.mark.slow) for p in real if p.exists())]


def named_rows(data):
    return [row for layer in LAYERS[:2] for row in data.rows(layer=layer) if row["name"]]


def texts_of(row, changed):
    """A row's old name, its new one, and its address."""
    tags = dict(row["tags"]) | changed.get(row["id"], {})
    name = tags.get("name", row["name"])
    return [row["name"], name, f"{tags.get('addr:street', name)} {tags.get('addr:housenumber', 1)}"]


@pytest.mark.parametrize("extract", extracts())
def test_searches_for_what_diffs_have_touched(extract, serve, data, rng):
    extract, service = extract or helsinki(), serve(*FLAGS)
    job = service.attempt(extract.read_bytes(), updatable="true", bbox="-180,-90,180,90")
    assert job["state"] == "done", job
    source, named, changed = History(extract, rng), named_rows(data), {}
    for _ in range(2):
        with data.without_checkpoints():
            for count in (200, 200, 200, 10, 10, 1):
                objects = source.step(count)
                assert service.attempt(diff(objects), checkpoint="false")["state"] == "done"
                changed |= {each.id: each.tags for each in objects}
            touched = [row for row in named if row["id"] in changed]
            paths = {
                path
                for row in rng.sample(touched, min(100, len(touched)))
                for text in texts_of(row, changed)
                for path in every_route.by_name(round(row["lat"], 7), round(row["lon"], 7), text)
            }
            assert paths
            assert service.dataset()["pending_changes"]
            pending = every_route.answers_to(service, paths)
        service.checkpoint()
        every_route.assert_alike(pending, every_route.answers_to(service, paths))


@pytest.mark.parametrize("extract", extracts())
def test_a_history_of_diffs(extract, serve, data, waypost, rng, write_file, tmp_path):
    extract, service = extract or helsinki(), serve(*FLAGS)
    job = service.attempt(extract.read_bytes(), updatable="true", bbox="-180,-90,180,90")
    assert job["state"] == "done", job
    source, applied = History(extract, rng), []
    # These are read now, since what is stored later goes by which checkpoints won their races.
    named = named_rows(data)

    def change():
        objects = source.step(rng.choice([1, 10, 200]))
        job = service.attempt(diff(objects), checkpoint="false")
        assert job["state"] == "done", job
        assert job.get("unchanged") or "." in job["version"]
        if not job.get("unchanged"):
            applied.append(objects)
        return not job.get("unchanged")

    def choose_probes():
        nodes = [each for objects in applied for each in objects if each.kind == "n"]
        probes = [(*each.parts, each.tags.get("name")) for each in rng.sample(nodes, 6)]
        changed = {each.id: each.tags for objects in applied for each in objects}
        touched = [row for row in named if row["id"] in changed]
        for row in rng.sample(touched, min(8, len(touched))) + rng.choices(named, k=3):
            probes.append((row["lat"], row["lon"], rng.choice(texts_of(row, changed))))
        return [(round(lat, 7), round(lon, 7), text) for lat, lon, text in probes]

    history = run_history(service, data, rng, change, applied.pop, 8)
    compare_with_checkpoint(history, service, serve, choose_probes, has_layers=True)

    diffs = [write_file(diff(objects), f"{i}.osc.gz") for i, objects in enumerate(applied)]
    in_order = run_osmium("sort", tmp_path / "sorted.osm.pbf", extract)
    expected = DataFolder(tmp_path / "expected")
    new = run_osmium("apply-changes", tmp_path / "new.osm.pbf", in_order, *diffs)
    waypost.import_file(new, expected, "--objects", "all")
    for layer in LAYERS:
        assert data.rows(layer=layer) == expected.rows(layer=layer)


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["code", "name", "shop", "seats", "lat", "lon"])
    writer.writeheader()
    writer.writerows({"code": key} | row for key, row in rows.items())
    return text.getvalue().encode()


@pytest.mark.parametrize("size", [30, 9000])
def test_a_history_of_edits(size, serve, data, waypost, rng, write_file, tmp_path):
    def random_row():
        row = {"name": " ".join(rng.sample(WORDS, 2)), "shop": rng.choice(["books", "pet", "toys"])}
        row |= {"lat": round(rng.gauss(47, 0.02), 7), "lon": round(rng.gauss(9, 0.02), 7)}
        return row | {"seats": rng.randrange(50)}

    states, service = [{f"r{i}": random_row() for i in range(size)}], serve(*FLAGS)
    service.load(as_csv(states[0]), key="code")

    def change():
        rows, choice = dict(states[-1]), rng.random()
        key = rng.choice(list(rows)[-20:] if rng.random() < 0.5 else list(rows))
        if choice < 0.2:
            assert service.delete(f"/collections/sample/items/{key}").status == 204
            del rows[key]
        elif choice < 0.4:
            rows[key] = rows[key] | {"seats": rows[key]["seats"] + 1}
            service.patch_item(key, {"properties": {"seats": rows[key]["seats"]}}).json()
        elif choice < 0.85:
            key = rng.choice([key, f"new{rng.random()}"])
            rows[key] = row = random_row()
            assert service.put_item(key, **row).status in (200, 201)
        else:
            added = {f"r{rng.randrange(2 * size)}": random_row() for _ in range(size // 10)}
            assert "." in service.load(as_csv(added), mode="add", checkpoint="false")["version"]
            rows |= added
        states.append(rows)
        return True

    def choose_probes():
        rows = [row for key, row in states[-1].items() if states[-20].get(key) != row]
        rows = rng.sample(rows, 5) + rng.sample(list(states[0].values()), 3)
        return [(row["lat"], row["lon"], row["name"]) for row in rows]

    history = run_history(service, data, rng, change, states.pop, 60)
    compare_with_checkpoint(history, service, serve, choose_probes, has_layers=False)

    expected = DataFolder(tmp_path / "expected")
    waypost.import_file(write_file(as_csv(states[-1]), "new.csv"), expected, "--key", "code")

    def rows_of(folder):
        return [row | {"tags": dict(row["tags"])} for row in folder.rows()]

    assert rows_of(data) == rows_of(expected)
