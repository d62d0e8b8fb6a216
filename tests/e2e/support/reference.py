"""What pyosmium, the reference reader, finds in a PBF."""

import osmium
import shapely

from support.oracle import PLACE_KEYS, Place, by_identity, rule_names


def is_history(path):
    with osmium.io.Reader(str(path), osmium.osm.NOTHING) as reader:
        return reader.header().has_multiple_object_versions


def read_places(path):
    """Every tagged node on the globe. Older versions of a node are not weeded out."""
    nodes = osmium.FileProcessor(path, osmium.osm.NODE).with_filter(osmium.filter.EmptyTagFilter())
    places = (
        Place("node", node.id, node.location.y / 1e7, node.location.x / 1e7, dict(node.tags))
        for node in nodes
        if node.location.valid()
    )
    return sorted(places, key=by_identity)


def _ring(nodes):
    return [(node.lon, node.lat) for node in nodes]


def _shape(area):
    return shapely.MultiPolygon(
        [(_ring(outer), list(map(_ring, area.inner_rings(outer)))) for outer in area.outer_rings()]
    )


def read_areas(path):
    """The areas of a sorted file that the rule names: (tags, shape) by feature id."""
    candidates = osmium.filter.KeyFilter(*PLACE_KEYS, "building")
    multipolygons = osmium.filter.TagFilter(("type", "multipolygon"))
    objects = osmium.FileProcessor(path).with_areas(multipolygons)
    objects.with_filter(osmium.filter.EntityFilter(osmium.osm.AREA)).with_filter(candidates)
    areas = {}
    for area in objects:
        tags = dict(area.tags)
        # An outline that could not be assembled comes with no rings.
        if rule_names(tags) and area.num_rings()[0] > 0:
            if area.from_way():
                areas[f"w{area.orig_id()}"] = tags, _shape(area)
            else:
                areas[f"r{area.orig_id()}"] = tags | {"type": "multipolygon"}, _shape(area)
    return areas
