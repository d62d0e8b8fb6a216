"""The real GeoNames cities and Natural Earth borders, where they are at hand."""

import pytest
import shapefile
import shapely

from support import geonames, oracle, regions
from support.client import names
from support.extracts import real_file
from support.packing import zipped


@pytest.mark.slow
def test_the_known_answers_about_the_worlds_cities(service):
    """One test, since the import is most of its cost."""
    dump = real_file("tables/cities1000.txt.gz")
    borders = real_file("borders/ne_50m_admin_0_countries.shp")
    assert service.load(dump.read_bytes(), "cities")["counts"]["places"] == 138_398
    cities = geonames.read(dump)

    _, countries = service.groups("country_code")
    assert countries[:5] == [
        ("US", 16193),
        ("CN", 14637),
        ("DE", 11138),
        ("ID", 8645),
        ("FR", 8592),
    ]
    assert countries == oracle.groups(cities, "country_code")
    assert names(service.near(39.43534, -84.20299, radius="5mi")) == ["Lebanon", "South Lebanon"]

    files = {path.name: path.read_bytes() for path in borders.parent.glob(f"{borders.stem}.*")}
    service.put_regions(zipped(files), "countries").json()
    with shapefile.Reader(borders) as reader:
        zones = [(each.record["NAME"], shapely.geometry.shape(each.shape)) for each in reader]
    assert service.groups("regions:countries") == (138_398, regions.groups(zones, cities))

    assert service.rows(geonames.TEN_CITIES)[0] == ["Sukamaju Kidul", 918]
