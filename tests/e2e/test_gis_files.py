"""GeoJSON, OSM XML and the formats that GDAL converts."""

import json
import subprocess

import pytest

PLACES = [("Äijä", 60.17, 24.94), ("Pier, north", 60.18, 24.95), ("Mill", 60.2, 24.9)]
CSV = "name,lat,lon\n" + "".join(f'"{name}",{lat},{lon}\n' for name, lat, lon in PLACES)
AS_POINTS = ["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-s_srs", "EPSG:4326"]


def read_back(service):
    return sorted(
        (f["properties"]["name"], *(round(x, 5) for x in reversed(f["geometry"]["coordinates"])))
        for f in service.near(60, 25)["features"]
    )


@pytest.mark.parametrize(
    ("file_name", "system"),
    [
        ("a.geojson", 4326),
        ("a.geojsonl", 4326),
        ("a.gpkg", 3067),
        ("a.shp.zip", 3857),
        ("a.fgb", 4326),
        ("a.kml", 4326),
        ("a.kmz", 4326),
        ("a.gpx", 4326),
        ("a.xlsx", 4326),
        ("a.ods", 4326),
    ],
)
def test_each_format_gives_the_places_of_its_csv(file_name, system, service, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    only_name = [] if file_name.endswith(("xlsx", "ods")) else ["-select", "name"]
    command = ["ogr2ogr", file_name, "a.csv", *AS_POINTS, "-t_srs", f"EPSG:{system}", *only_name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    service.load((tmp_path / file_name).read_bytes())
    assert read_back(service) == sorted(PLACES)


def test_the_folders_of_a_kml_are_merged(service):
    folders = "".join(
        f"<Folder><name>{i}</name><Placemark><name>{name}</name>"
        f"<Point><coordinates>{lon},{lat}</coordinates></Point></Placemark></Folder>"
        for i, (name, lat, lon) in enumerate(PLACES)
    )
    root = '<kml xmlns="http://www.opengis.net/kml/2.2">'
    service.load(f"{root}<Document>{folders}</Document></kml>".encode())
    assert read_back(service) == sorted(PLACES)


def test_nested_properties_become_json_text(service):
    point = {"type": "Point", "coordinates": [25, 60]}
    feature = {"type": "Feature", "geometry": point, "properties": {"Sizes": [1, {"a": None}]}}
    body = json.dumps({"type": "FeatureCollection", "features": [feature]})
    headers = {"Content-Type": "application/json"}
    job = service.request("POST", "/jobs", body, headers, dataset="sample").json(202)
    assert service.finish(job)["state"] == "done"
    [place] = service.near(60, 25)["features"]
    assert json.loads(place["properties"]["tags"]["sizes"]) == [1, {"a": None}]


def test_xml_entities_are_refused(service, tmp_path):
    (tmp_path / "note").write_text("private")
    entity = f'<!DOCTYPE osm [<!ENTITY e SYSTEM "{tmp_path}/note">]>'
    content = f'<?xml version="1.0"?>{entity}<osm><node id="1" lat="1" lon="1">&e;</node></osm>'
    assert "DOCTYPE" in service.finish(service.submit(content.encode()))["error"]


@pytest.mark.parametrize("east", [-178, 182])
def test_a_region_may_cross_the_antimeridian(east, service):
    service.load(b"name,lat,lon\nA,-17,179\nB,-17,-179\nC,-17,0")
    ring = [[177, -20], [east, -20], [east, -15], [177, -15], [177, -20]]
    stored = service.put_regions(json.dumps({"type": "Polygon", "coordinates": [ring]})).json()
    assert stored["labels"] == ["1"]
    assert service.groups("regions:zones") == (3, [("1", 2)])
