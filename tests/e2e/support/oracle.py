"""The right answer to a query, found by looking at every place."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

EARTH_RADIUS_M = 6_371_008.8
MILE_M = 1609.344
KINDS = ("node", "way", "relation", "row")
ID_PREFIXES = {"node": "n", "way": "w", "relation": "r", "row": ""}
PLACE_KEYS = {"amenity", "shop", "tourism", "leisure", "historic", "office", "craft"}
PLACE_KEYS |= {"healthcare", "emergency", "public_transport"}
NAMED_KEYS = {"building", "aeroway", "place", "natural", "landuse", "man_made", "military", "water"}
NAMED_TAGS = {("railway", "station"), ("boundary", "national_park"), ("boundary", "protected_area")}
NAME_KEY = re.compile(
    r"name(:[a-z]{2,3}([-_][\w-]*)?)?|(alt|short|official|old|loc|int)_name|brand|operator"
)
LETTERS_WITH_PLAIN_MARKS = ("LATIN", "GREEK", "CYRILLIC", "ARABIC", "HEBREW", "COMBINING")


@cache
def _fold_character(character):
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if (
        character in "'`\u2018\u2019\u02bb\u02bc\u02b9\u02be\u02bf\u2032\u0640"
        or category == "Cf"
        or "VARIATION" in name
    ):
        return ""
    if category[0] == "M":
        return (
            ""
            if name.startswith(LETTERS_WITH_PLAIN_MARKS) and "HIRAGANA" not in name
            else character
        )
    if category[0] in "PZ" or category in ("Cc", "Sm", "Sk", "Sc"):
        return " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    if "\u30a1" <= character <= "\u30f6":
        return chr(ord(character) - 0x60)
    plain = re.fullmatch(
        r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS |OPEN )?([A-Z]|[AO]E)(?: WITH .*)?", name
    )
    return (
        plain[1].lower()
        if plain
        else {"þ": "th", "ð": "d", "ŋ": "n", "ə": "e", "ǝ": "e"}.get(character, character)
    )


def fold(text):
    """By Python's own Unicode tables. It knows the letters that the tests and the samples have."""
    caseless = unicodedata.normalize(
        "NFKD", unicodedata.normalize("NFKD", text.replace("\u00b4", "")).casefold()
    )
    return " ".join(unicodedata.normalize("NFC", "".join(map(_fold_character, caseless))).split())


@dataclass
class Place:
    kind: str
    id: int
    lat: float
    lon: float
    tags: dict

    @property
    def feature_id(self):
        return f"{ID_PREFIXES[self.kind]}{self.id}"

    @cached_property
    def search_texts(self):
        return [fold(value) for key, value in self.tags.items() if NAME_KEY.fullmatch(key)]


def by_identity(place):
    return KINDS.index(place.kind), place.id


def places_of(nodes):
    """The places that well-formed, distinct nodes stand for."""
    tagged = (Place("node", n.id, n.lat, n.lon, dict(n.tags)) for n in nodes if n.tags)
    return sorted(tagged, key=by_identity)


def rule_names(tags, kind="way", objects="all"):
    """Whether an area with these tags is a place."""
    unnamed = {("natural", "coastline"), ("aeroway", "taxiway")} if kind == "way" else set()
    needs_name = (tag[0] in NAMED_KEYS or tag in NAMED_TAGS for tag in tags.items() - unnamed)
    return (
        not PLACE_KEYS.isdisjoint(tags)
        or ("name" in tags and any(needs_name))
        or (objects == "all" and "addr:housenumber" in tags)
    )


def distance_m(lat, lon, place):
    haversine = (
        math.sin(math.radians(place.lat - lat) / 2) ** 2
        + math.cos(math.radians(lat))
        * math.cos(math.radians(place.lat))
        * math.sin(math.radians(place.lon - lon) / 2) ** 2
    )
    return round(2 * EARTH_RADIUS_M * math.asin(math.sqrt(min(haversine, 1))), 3)


def _has_tag(place, condition):
    key, has_values, wanted = condition.partition("=")
    if key not in place.tags:
        return False
    value = place.tags[key]
    items = {value, *(item.strip() for item in value.split(";"))}
    return not has_values or not items.isdisjoint(wanted.split(","))


def _in_box(place, west, south, east, north):
    if not south <= place.lat <= north:
        return False
    crosses_antimeridian = west > east
    return not east < place.lon < west if crosses_antimeridian else west <= place.lon <= east


def matching(places, tag=(), q=None, bbox=None):
    """Filters are written as in a URL; `tag` is a list."""
    for condition in tag:
        places = [place for place in places if _has_tag(place, condition)]
    if q is not None:
        for word in fold(q).split():
            places = [place for place in places if any(word in t for t in place.search_texts)]
    if bbox is not None:
        edges = [float(edge) for edge in bbox.split(",")]
        places = [place for place in places if _in_box(place, *edges)]
    return places


def nearest(places, lat, lon, radius=math.inf, **filters):
    """Every match as (distance, place), in the order of an answer."""
    lat, lon, radius = float(lat), float(lon), float(radius)
    measured = ((distance_m(lat, lon, place), place) for place in matching(places, **filters))
    within = [pair for pair in measured if pair[0] <= radius]
    return sorted(within, key=lambda pair: (pair[0], by_identity(pair[1])))


def largest_first(counts):
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0].encode()))


def groups(places, key):
    return largest_first(Counter(place.tags[key] for place in places if key in place.tags))
