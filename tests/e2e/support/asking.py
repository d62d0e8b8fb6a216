"""Asks /search as people do, and tells whether its answers are right.

The questions in ../questions and their rules are model-labelled. They were written without a look
at the data. Those in held_out.jsonl were also written without a look at the code, and the ranking
is never tuned to them.
"""

import json
import math
import re
import unicodedata
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import osmium

QUESTIONS = Path(__file__).parent.parent / "questions"
SURE = 0.8
# A Wednesday. The questions that ask for "now" get this time, so that no run is at night.
NOON = "2026-03-04T12:00"
# Where the person stands.
SPOTS = {
    "baltimore": (39.2858, -76.6131),
    "helsinki-2019": (60.1699, 24.9384),
    "liechtenstein-2021": (47.1394, 9.5222),
    "malta-2016": (35.8979, 14.5125),
    "monaco-2023": (43.7396, 7.4275),
    "munich-2020": (48.1374, 11.5755),
    "porto-2020": (41.1466, -8.611),
}


@contextmanager
def searcher(service):
    """Gives a function that asks over one kept connection, and returns the features."""
    with closing(service.connect()) as connection:

        def search(text, **parameters):
            connection.request("GET", "/search?" + urlencode({"q": text} | parameters))
            reply = connection.getresponse()
            body = reply.read()
            assert reply.status == 200, (text, body)
            return json.loads(body)["features"]

        yield search


def read_questions(name):
    return [json.loads(line) for line in (QUESTIONS / f"{name}.jsonl").read_text().splitlines()]


def ask(search, question, **parameters):
    lat, lon = SPOTS[question["extract"]]
    if re.search(
        r"\b(now|jetzt|agora|maintenant|open|offen|geöffnet|aberta?o?|ouverte?)$", question["q"]
    ):
        parameters["open_at"] = NOON
    return search(question["q"], lat=lat, lon=lon, lang=question["lang"], **parameters)


def obeys(question, tags):
    return any(
        all(key in tags and re.search(value, tags[key], re.I) for key, value in rule.items())
        for rule in question["right"]
    )


def read_tags(pbf):
    objects = osmium.FileProcessor(pbf).with_filter(osmium.filter.EmptyTagFilter())
    return [dict(each.tags) for each in objects]


def is_right(question, features, all_tags):
    """Where the extract has no right answer, it is right to be unsure."""
    if features and obeys(question, features[0]["properties"]["tags"]):
        return True
    is_unsure = not features or confidence(features[0]) < SURE
    return is_unsure and not any(obeys(question, tags) for tags in all_tags)


def confidence(feature):
    return feature["properties"]["match"]["confidence"]


def metres_from(feature, lat, lon):
    east, north = feature["geometry"]["coordinates"]
    return 111_195 * math.hypot(north - lat, (east - lon) * math.cos(math.radians(lat)))


@dataclass(frozen=True)
class House:
    tags: dict
    lat: float
    lon: float


def read_houses(pbf):
    """Those with one number and a street. A way lies at the middle of its box."""
    objects = osmium.FileProcessor(pbf, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    for each in objects.with_filter(osmium.filter.KeyFilter("addr:housenumber")):
        spots = [each.location] if each.is_node() else [node.location for node in each.nodes]
        number = each.tags["addr:housenumber"]
        is_plain = "addr:street" in each.tags and re.fullmatch(r"\d+ ?\w?", number)
        if is_plain and all(spot.valid() for spot in spots):
            lats, lons = zip(*((spot.lat, spot.lon) for spot in spots), strict=True)
            middle = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
            yield House(dict(each.tags), *middle)


@dataclass(frozen=True)
class Habits:
    """How the people of one place write an address. Each form has the fields of `ways`."""

    short: str
    full: str
    unit: str
    town: str
    postcode: str
    other_town: str
    abbreviations: dict

    def ways(self, house, town):
        street = house.tags["addr:street"]
        brief = street
        for word, abbreviation in self.abbreviations.items():
            brief = re.sub(rf"{word}\b", abbreviation, brief)
        fields = {"number": house.tags["addr:housenumber"], "street": street, "town": town}
        fields |= {"postcode": house.tags.get("addr:postcode", self.postcode), "brief": brief}
        plain = unicodedata.normalize("NFD", f"{self.short}, {town}".format(**fields).lower())
        # The last digits are changed, so that no house of the extract has the postcode.
        unknown = fields | {"postcode": self.postcode[:-3] + "987"}
        return {
            "short": self.short.format(**fields),
            "full": self.full.format(**fields),
            "unit": self.unit.format(**fields),
            "unknown postcode": self.full.rsplit(",", 1)[0].format(**unknown),
            "no accents": re.sub("[\u0300-\u036f]", "", plain).replace("ß", "ss"),
            "another town": f"{self.short}, {self.other_town}".format(**fields),
        }


HABITS = {
    "baltimore": Habits(
        "{number} {brief}",
        "{number} {street}, {town}, Maryland {postcode}, United States",
        "{number} {brief} Apt 4B, {town}, MD",
        "Baltimore",
        "21201",
        "Annapolis",
        {"Street": "St", "Avenue": "Ave", "Road": "Rd", "^North": "N", "^South": "S", "^East": "E"},
    ),
    "munich-2020": Habits(
        "{brief} {number}",
        "{street} {number}, {postcode} {town}, Bayern, Deutschland",
        "{street} {number}, 3. OG, {town}",
        "München",
        "80331",
        "Augsburg",
        {"straße": "str.", "Straße": "Str."},
    ),
    "helsinki-2019": Habits(
        "{street} {number}",
        "{street} {number}, {postcode} {town}, Uusimaa, Finland",
        "{street} {number} as 12, {town}",
        "Helsinki",
        "00100",
        "Tampere",
        {},
    ),
    "porto-2020": Habits(
        "{brief} {number}",
        "{street}, {number}, {postcode} {town}, Portugal",
        "{street} {number}, 2º Esq., {town}",
        "Porto",
        "4000-322",
        "Braga",
        {"^Rua": "R.", "^Avenida": "Av."},
    ),
    "liechtenstein-2021": Habits(
        "{brief} {number}",
        "{street} {number}, FL-{postcode} {town}, Liechtenstein",
        "{street} {number}, Whg. 3, {town}",
        "Vaduz",
        "9490",
        "Chur",
        {"strasse": "str."},
    ),
}
