"""GeoJSON, and the formats that GDAL converts."""

import gzip
import json
import subprocess

import openpyxl
import pytest
import shapely

from support import regions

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


def test_a_sheet_may_have_title_rows_and_typed_cells(service, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Sites (Complete)")
    for row in [["Our sites, 2026"], [], ["Name", "Latitude", "Longitude"], *PLACES]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    service.load((tmp_path / "a.xlsx").read_bytes())
    assert read_back(service) == sorted(PLACES)


def test_one_of_several_layers_must_be_chosen(service, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    for layer, flags in [("shops", []), ("mills", ["-update", "-where", "name = 'Mill'"])]:
        command = ["ogr2ogr", "a.gpkg", "a.csv", *AS_POINTS[:4], "-nln", layer, *flags]
        subprocess.run([*command, "-a_srs", "EPSG:4326"], cwd=tmp_path, check=True)
    content = (tmp_path / "a.gpkg").read_bytes()
    error = service.finish(service.submit(content))["error"]
    assert all(word in error for word in ("source_layer=", "shops", "mills"))
    assert service.load(content, source_layer="mills")["counts"]["places"] == 1
    service.load(content, source_layer="shops", key="fid")
    assert service.get("/collections/sample/items/3").json()["properties"]["name"] == "Mill"


def test_features_keep_their_lines_and_polygons(service):
    shapes = [shapely.LineString([(0, 0), (1, 1), (2, 0)]), shapely.box(5, 5, 6, 6)]
    service.load(regions.geojson(zip("AB", shapes, strict=True)))
    features = service.near(0, 0, geometry="shape")["features"]
    for feature, shape in zip(features, shapes, strict=True):
        assert shapely.geometry.shape(feature["geometry"]).equals(shape)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: (
            json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n").encode()
        ),
        lambda text: "".join(
            f"\x1e{json.dumps(f)}\n" for f in json.loads(text)["features"]
        ).encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_geojson_gives_the_same_places_however_it_was_saved(save, service):
    points = [(name, shapely.Point(lon, lat)) for name, lat, lon in PLACES]
    service.load(save(regions.geojson(points).decode()))
    assert read_back(service) == sorted(PLACES)


def test_a_cut_geojson_is_refused(service):
    content = regions.geojson([(name, shapely.Point(lon, lat)) for name, lat, lon in PLACES])
    assert service.finish(service.submit(content[:-60]))["state"] == "failed"
