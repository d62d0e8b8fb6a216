"""The country, the time zone and the public holidays of a position need no settings."""

import csv
import io
import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from support import geonames, pbf
from support.asking import searcher
from support.county import BORDER
from support.extracts import real_file
from support.outlines import Drawing, at, square
from support.paths import REPOSITORY

CAPITALS = {
    "AR": (-34.6, -58.4),
    "AT": (48.21, 16.37),
    "AU": (-35.28, 149.13),
    "BR": (-15.79, -47.88),
    "CA": (45.42, -75.7),
    "CO": (4.71, -74.07),
    "DE": (52.52, 13.4),
    "ES": (40.42, -3.7),
    "FI": (60.17, 24.94),
    "FR": (48.86, 2.35),
    "GB": (51.51, -0.13),
    "IT": (41.89, 12.5),
    "JP": (35.68, 139.69),
    "LI": (47.14, 9.53),
    "MT": (35.9, 14.51),
    "MX": (19.43, -99.13),
    "PL": (52.23, 21.01),
    "PT": (38.72, -9.14),
    "US": (38.9, -77.04),
    "ZA": (-25.75, 28.19),
}
OPEN_BUT_ON_HOLIDAYS = {"opening_hours": "08:00-18:00; PH off"}


def load_shops(service, spots, tags=OPEN_BUT_ON_HOLIDAYS):
    nodes = [pbf.Node(i, *spots[name], tags | {"name": name}) for i, name in enumerate(spots, 1)]
    service.load(pbf.extract(nodes))


def hours(service, time, **parameters):
    reply = service.near(0, 0, limit=100, hours_at=time, **parameters)
    return {each["properties"]["name"]: each["properties"]["hours"] for each in reply["features"]}


def test_each_place_has_its_own_clock(service):
    load_shops(service, {name: CAPITALS[name] for name in ("JP", "PT", "US")})
    assert hours(service, "2026-03-04T08:30Z") == {
        "JP": {"state": "open", "until": "2026-03-04T18:00", "tz": "Asia/Tokyo"},
        "PT": {"state": "open", "until": "2026-03-04T18:00", "tz": "Europe/Lisbon"},
        "US": {"state": "closed", "until": "2026-03-04T08:00", "tz": "America/New_York"},
    }
    given = hours(service, "2026-03-04T08:30Z", tz="Europe/Lisbon")["US"]
    assert (given["state"], given["tz"]) == ("open", "Europe/Lisbon")
    assert hours(service, "2026-12-24T19:00")["PT"]["until"] == "2026-12-26T08:00"
    assert hours(service, "2026-12-25T12:00", holiday="none")["PT"]["state"] == "open"


def test_holidays_agree_with_their_source(service, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(REPOSITORY / ".cache/pypi/holidays"), *sys.path])
    import holidays

    load_shops(service, CAPITALS)
    national = {country: holidays.country_holidays(country, years=2027) for country in CAPITALS}
    regional = {
        country: {
            day
            for region in calendar.subdivisions
            for day in holidays.country_holidays(country, subdiv=region, years=2027)
        }
        for country, calendar in national.items()
    }
    for day in (date(2027, 1, 1) + timedelta(number) for number in range(365)):
        for country, found in hours(service, f"{day}T12:00").items():
            allowed = {"open", "unknown"} if day in regional[country] else {"open"}
            assert found["state"] in ({"closed"} if day in national[country] else allowed), day


def test_a_regional_holiday_needs_its_region(service):
    drawing = Drawing()
    for name, figure, tags in (
        ("Bayern", square(0, 50), "DE-BY"),
        ("Hamburg", square(100, 150), "DE-HH"),
    ):
        members = [("way", half.id, "outer") for half in drawing.halves(in_germany(figure))]
        drawing.relation(members, BORDER | {"admin_level": "4", "name": name, "ISO3166-2": tags})
    for name, east, more in (
        ("BY", 9, {}),
        ("HH", 120, {}),
        ("?", 300, {}),
        ("tag", 400, {"addr:state": "BW"}),
    ):
        drawing.refs(in_germany([(east, east)]), OPEN_BUT_ON_HOLIDAYS | {"name": name} | more)
    job = service.request("POST", "/jobs", pbf.extract(drawing.objects())).json(202)
    assert service.finish(job)["state"] == "done"
    epiphany = {name: found["state"] for name, found in hours(service, "2027-01-06T12:00").items()}
    assert epiphany == {"BY": "closed", "HH": "open", "?": "unknown", "tag": "closed"}
    assert hours(service, "2027-01-06T20:00")["?"]["state"] == "closed"


def in_germany(figure):
    return [(lon + 2, lat + 2) for lon, lat in at(figure)]


@pytest.mark.slow
def test_the_worlds_towns_have_the_right_offset_and_country(service, rng):
    towns = geonames.read(real_file("tables/cities1000.txt.gz"))
    table = io.StringIO()
    rows = ((f"town{town.id}", town.lat, town.lon) for town in towns)
    csv.writer(table).writerows([("name", "lat", "lon"), *rows])
    service.load(table.getvalue().encode())
    sample, offsets, countries = rng.sample(towns, 5000), 0, 0
    instants = [datetime(2026, month, 15, tzinfo=UTC) for month in (1, 7)]
    with searcher(service) as search:
        for town in sample:
            found = search(f"town{town.id}", limit=1, hours_at="now")[0]["properties"]
            ours, theirs = ZoneInfo(found["hours"]["tz"]), ZoneInfo(town.tags["timezone"])
            offsets += all(
                instant.astimezone(ours).utcoffset() == instant.astimezone(theirs).utcoffset()
                for instant in instants
            )
            countries += found["address"].get("countrycode") == town.tags["country_code"]
    print(f"{offsets} offsets and {countries} countries of {len(sample)} are right")
    assert offsets >= 0.99 * len(sample)
    assert countries >= 0.98 * len(sample)
