"""Made-up places and queries, crowded where geometry is hardest."""

from support.pbf import Node

# Each region's south, north, west and east. An east beyond 180 wraps around.
REGIONS = {
    "town": (47.0, 47.05, 9.5, 9.57),
    "north_pole": (89.0, 90.0, -180.0, 180.0),
    "south_pole": (-90.0, -88.0, -180.0, 180.0),
    "antimeridian": (-17.2, -16.6, 179.6, 180.4),
    "origin": (-0.02, 0.02, -0.02, 0.02),
    "globe": (-90.0, 90.0, -180.0, 180.0),
}
TAG_VALUES = {
    "amenity": ["cafe", "cafe", "bar", "bench", "cafe;bar", "cafeteria"],
    "shop": ["florist", "bakery", "bakery; florist"],
    "cuisine": ["pizza", "pizza;kebab", " kebab ; thai", "Pizza"],
    "name": [
        "Café Ørsted",
        "STRAßE 5",
        "Łódź",
        "Æble",
        "Œuvre",
        "Ｗｉｄｅ",
        "Ἀθηνᾶ",
        "東京",
        "Kadı",
    ],
    "name:fi": ["Kahvila", "Pääasema"],
    "alt_name": ["Old Mill"],
    "brand": ["Đông"],
    "operator": ["Old Mill", "Café Union"],
}
TAG_FILTERS = [
    ["shop"],
    ["shop=florist"],
    ["amenity=cafe"],
    ["amenity=cafe,bar"],
    ["amenity=bench,nothing"],
    ["cuisine=kebab"],
    ["cuisine=pizza"],
    ["cuisine=pizza;kebab"],
    ["amenity=cafe", "cuisine"],
    ["amenity=cafe", "amenity=bar"],
    ["name:fi"],
    ["rare=yes"],
    ["ref=7"],
    ["absent"],
    ["shop=absent"],
]
SEARCHES = ["cafe", "ORSTED", "strasse", "lodz", "aeb", "œuv", "wide", "αθηνα", "京", "kadi"]
SEARCHES += ["PÄÄ", "old m", "dong", "e", "union"]


def random_point(rng, region):
    south, north, west, east = REGIONS[region]
    lon = rng.uniform(west, east)
    return round(rng.uniform(south, north), 7), round(lon - 360 if lon > 180 else lon, 7)


def _random_tags(rng):
    tags = {key: rng.choice(values) for key, values in TAG_VALUES.items() if rng.random() < 0.25}
    if rng.random() < 0.5:
        tags["ref"] = str(rng.randrange(1000))
    if rng.random() < 0.005:
        tags["rare"] = "yes"
    return tags


def world(rng, size):
    """Nodes in id order. Some have no tags, some share a spot, some lie on the map's edges."""
    points = [(90.0, 0.0), (90.0, 120.0), (-90.0, -45.0), (-17.0, 180.0), (-17.0, -180.0)]
    while len(points) < size:
        shares_a_spot = rng.random() < 0.05
        region = rng.choice(list(REGIONS))
        points.append(rng.choice(points) if shares_a_spot else random_point(rng, region))
    node_ids = sorted(rng.sample(range(1, 1 << 34), size))
    return [Node(i, *point, _random_tags(rng)) for i, point in zip(node_ids, points, strict=True)]


def street(count, first_id=1, name="Cafe"):
    """Cafes about 111 m apart, going north from 47,9."""
    return [
        Node(first_id + i, round(47 + i / 1000, 7), 9.0, {"amenity": "cafe", "name": f"{name} {i}"})
        for i in range(count)
    ]


def _random_box(rng, region):
    (lat_a, west), (lat_b, east) = random_point(rng, region), random_point(rng, region)
    south, north = sorted([lat_a, lat_b])
    return ",".join(f"{edge:.7f}" for edge in (west, south, east, north))


def random_query(rng, region, filtered):
    lat, lon = random_point(rng, region)
    query = {"lat": f"{lat:.7f}", "lon": f"{lon:.7f}", "limit": rng.choice([1, 3, 10, 60])}
    if rng.random() < 0.6:
        query["radius"] = f"{10 ** rng.uniform(2, 7.3):.2f}"
    if filtered:
        filters = {
            "tag": rng.choice(TAG_FILTERS),
            "q": rng.choice(SEARCHES),
            "bbox": _random_box(rng, region),
        }
        query |= {name: filters[name] for name in rng.sample(list(filters), rng.choice([1, 1, 2]))}
    return query
