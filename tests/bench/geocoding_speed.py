"""Nominatim's API, and the rate for a file of addresses, beside a real Nominatim."""

import json
import random
import threading
import time
from collections import Counter
from statistics import median
from xml.etree import ElementTree

import nominatim_peer
from measuring import WAYPOST, report_ratio
from search_questions import draw
from support.asking import read_houses
from support.folder import DataFolder
from support.service import serve_folder
from support.workbooks import as_csv

FORMATS = ("json", "jsonv2", "geojson", "geocodejson", "xml")
DETAILS = {"addressdetails": 1, "extratags": 1, "namedetails": 1, "polygon_geojson": 1}
COMPARED, FOR_THE_PEER, LARGE = 200, 1000, 1_000_000
# What these hold depends on the place.
OPEN_OBJECTS = {
    "address",
    "extratags",
    "namedetails",
    "extra",
    "admin",
    "coordinates",
    "geometries",
}
PLAIN_ELEMENTS = {
    "place",
    "result",
    "addressparts",
    "extratags",
    "namedetails",
    "tag",
    "name",
    "error",
}


def json_members(value, path=""):
    yield path, "number" if type(value) in (int, float) else type(value).__name__
    if path.rpartition(".")[2] in OPEN_OBJECTS:
        return
    items = (
        value.items()
        if isinstance(value, dict)
        else (("", each) for each in value)
        if isinstance(value, list)
        else ()
    )
    for name, each in items:
        yield from json_members(each, f"{path}.{name}")


def xml_members(element, path=""):
    path += f"/{element.tag}"
    yield from ((path, name) for name in ("", *element.attrib))
    for child in element:
        if child.tag in PLAIN_ELEMENTS:
            yield from xml_members(child, path)


def members(form, text):
    return set(
        xml_members(ElementTree.fromstring(text))
        if form == "xml"
        else json_members(json.loads(text))
    )


def compare_members(service, peer, route, queries):
    """A member that is in nearly all replies of one must be in some of the other's."""
    is_alike = True
    for form in FORMATS:
        ours, theirs = Counter(), Counter()
        for query in queries:
            asked = query | DETAILS | {"format": form}
            ours.update(members(form, service.get(f"/nominatim/sample/{route}", **asked).body))
            theirs.update(members(form, peer.reply(route, asked)))
        only_ours, only_theirs = (
            sorted((*each, a[each]) for each in a.keys() - b.keys())
            for a, b in ((ours, theirs), (theirs, ours))
        )
        print(
            f"  {route} as {form}: {len(ours.keys() & theirs.keys())} members and types in common"
        )
        for whose, rest in (("Waypost", only_ours), ("Nominatim", only_theirs)):
            if rest:
                print(f"    only {whose}, with the number of replies: {rest}")
        is_alike &= all(count < 0.9 * len(queries) for *_, count in only_ours + only_theirs)
    return is_alike


def seconds_for_file(service, texts):
    body = as_csv([["address"], *([text] for text in texts)])
    start = time.perf_counter()
    reply = service.request("POST", "/search", body, f="csv")
    assert reply.body.count(b"\r\n") == len(texts) + 1
    return time.perf_counter() - start


def report_large_file(service, texts, house):
    sender = threading.Thread(target=seconds_for_file, args=(service, texts))
    before, peak, waits = service.own_memory_bytes() / 2**20, 0, []
    sender.start()
    while sender.is_alive():
        start = time.perf_counter()
        service.near(house.lat, house.lon)
        waits.append(1000 * (time.perf_counter() - start))
        peak = max(peak, service.own_memory_bytes() / 2**20)
        sender.join(0.05)
    print(f"  {len(texts):,} rows take {peak - before:.0f} MiB more memory")
    print(f"  /near meanwhile: a median of {median(waits):.1f} ms, and at most {max(waits):.0f} ms")
    return peak - before < 100


def run(setting):
    rng = random.Random(setting.seed)
    questions = rng.sample(list(draw(setting.pbf, rng, COMPARED)), COMPARED)
    houses = list(read_houses(setting.pbf))
    parts = ("addr:street", "addr:housenumber", "addr:postcode", "addr:city")
    texts = [
        "{} {}, {} {}".format(*(house.tags.get(key, "") for key in parts)).strip(", ")
        for house in houses
    ]
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data, "--objects", "all", "--dataset", "sample")
    with (
        nominatim_peer.imported(setting.pbf, setting.scratch / "nominatim") as peer,
        serve_folder(WAYPOST, data) as service,
    ):
        points = [
            {"lat": each.lat, "lon": each.lon, "zoom": rng.choice([18, 18, 16, 10])}
            for each in questions
        ]
        met = [
            compare_members(service, peer, "search", [{"q": each.text} for each in questions]),
            compare_members(service, peer, "reverse", points),
        ]
        ours, theirs = [], []
        for _ in range(setting.rounds):
            ours.append(seconds_for_file(service, rng.choices(texts, k=20 * FOR_THE_PEER)) / 20)
            theirs.append(peer.seconds_for(rng.choices(texts, k=FOR_THE_PEER)))
        our_rate, their_rate = (FOR_THE_PEER / median(seconds) for seconds in (ours, theirs))
        print(f"  addresses a second: {our_rate:,.0f}, and Nominatim {their_rate:,.0f}")
        met.append(report_ratio("a file of addresses, times as fast", theirs, ours, 50))
        met.append(report_large_file(service, rng.choices(texts, k=LARGE), houses[0]))
    return all(met)
