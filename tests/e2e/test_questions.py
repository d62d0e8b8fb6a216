"""The manual's questions, asked with its own requests."""

from support import manual, oracle, regions
from support.client import ids, names

LEBANON = (39.43534, -84.20299)


def pairs(answer):
    return [(group["value"], group["count"]) for group in answer["groups"]]


def test_each_request_answers_its_question(service, tmp_path, rng):
    cities = manual.write_files(tmp_path, rng)
    upload, *others = manual.requests(on_hive=False)
    assert service.finish(manual.run(upload, service, tmp_path))["state"] == "done"
    stored, countries, five_miles, ten_km, flor, condition, polygons, canada, crowded = (
        manual.run(command, service, tmp_path) for command in others
    )

    assert stored["regions"] == len(manual.BORDERS)
    assert pairs(countries) == oracle.groups(cities, "country_code")
    close = oracle.nearest(cities, *LEBANON, 5 * oracle.MILE_M)
    assert ids(five_miles) == [city.feature_id for _, city in close]
    assert ten_km["count"] == len(oracle.nearest(cities, *LEBANON, 10_000))
    assert names(flor) == ["Florence"]
    american = oracle.matching(cities, tag=["country_code=US,CA"])
    assert condition["count"] == sum(int(city.tags["population"]) > 100_000 for city in american)
    assert pairs(polygons) == regions.groups(manual.BORDERS, cities)
    assert canada["count"] == dict(pairs(polygons))["Canada"]

    neighbours = {
        city.tags["name"]: len(oracle.nearest(cities, city.lat, city.lon, 25 * oracle.MILE_M)) - 1
        for city in cities
    }
    assert [n for _, n in crowded["rows"]] == sorted(neighbours.values(), reverse=True)[:10]
    assert all(neighbours[name] == n for name, n in crowded["rows"])
