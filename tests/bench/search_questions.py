"""Draws what people would type from an extract's own venues, streets and addresses."""

import math
import re
import unicodedata
from dataclasses import dataclass

import osmium

VENUE_KEYS = {"amenity", "shop", "tourism", "leisure", "historic", "office", "craft"}
ASKED_FROM_M = 500
# For each kind of text, among how many answers the right one must be, and in what share of them.
TARGETS = {
    "name": (1, 0.97),
    "plain": (1, 0.95),
    "begun": (5, 0.90),
    "typo": (5, 0.85),
    "reversed": (5, 0.95),
    "street": (5, 0.97),
    "address": (1, 0.95),
}


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    lat: float
    lon: float
    id: str
    tags: dict

    def is_answered_by(self, answer):
        """A street has many ways and a chain many shops, so one that is named the same will do."""
        keys = ("addr:street", "addr:housenumber") if self.kind == "address" else ("name",)
        same = (plain(answer["tags"].get(key, "")) == plain(self.tags[key]) for key in keys)
        return answer["id"] == self.id or all(same)

    def meant(self, answer):
        """Another branch of a chain will not do. Any way of a street is that street."""
        return self.is_answered_by(answer) if self.kind == "street" else answer["id"] == self.id


def plain(text):
    """In lower case, without accents or punctuation."""
    letters = re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFD", text.lower()))
    kept = (" " if unicodedata.category(c).startswith("P") else c for c in letters)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def with_a_typo(text, rng):
    at = rng.choice([i for i in range(len(text) - 1) if text[i].isalpha()] or [0])
    dropped, added = (
        text[:at] + text[at + 1 :],
        text[:at] + rng.choice(text.replace(" ", "")) + text[at:],
    )
    return rng.choice([dropped, added, text[:at] + text[at + 1] + text[at] + text[at + 2 :]])


def read_objects(pbf):
    """Each tagged node and way, as (id, tags, lat, lon)."""
    objects = osmium.FileProcessor(pbf, osmium.osm.NODE | osmium.osm.WAY).with_locations()
    for each in objects.with_filter(osmium.filter.KeyFilter("name", "addr:housenumber")):
        spot = each.location if each.is_node() else each.nodes[0].location
        if spot.valid():
            yield f"{each.type_str()}{each.id}", dict(each.tags), spot.lat, spot.lon


def draw(pbf, rng, count):
    objects = list(read_objects(pbf))
    named = [each for each in objects if plain(each[1].get("name", ""))]
    venues = [each for each in named if VENUE_KEYS & set(each[1])]

    def address(tags):
        return " ".join(rng.sample([tags["addr:street"], tags["addr:housenumber"]], 2))

    kinds = {
        "name": (venues, lambda tags: tags["name"]),
        "plain": (venues, lambda tags: plain(tags["name"])),
        "begun": (venues, lambda tags: tags["name"][: math.ceil(len(tags["name"]) * 2 / 3)]),
        "typo": (
            [v for v in venues if len(v[1]["name"]) >= 5],
            lambda tags: with_a_typo(tags["name"], rng),
        ),
        "reversed": (
            [v for v in venues if " " in v[1]["name"]],
            lambda tags: " ".join(tags["name"].split()[::-1]),
        ),
        "street": (
            [n for n in named if n[0][0] == "w" and "highway" in n[1]],
            lambda tags: tags["name"],
        ),
        "address": (
            [o for o in objects if {"addr:street", "addr:housenumber"} <= set(o[1])],
            address,
        ),
    }
    for kind, (candidates, type_it) in kinds.items():
        for name, tags, lat, lon in rng.sample(candidates, min(count, len(candidates))):
            turn, reach = rng.uniform(0, math.tau), ASKED_FROM_M / 111_195
            east = reach * math.sin(turn) / math.cos(math.radians(lat))
            yield Question(
                kind, type_it(tags), lat + reach * math.cos(turn), lon + east, name, tags
            )
