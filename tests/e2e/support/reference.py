"""What pyosmium, the reference reader, finds in a PBF."""

import osmium
import shapely

from support.oracle import Place, by_identity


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
    """Every area of a sorted file: (tags, shape) by feature id. A relation's tags lack `type`."""
    objects = osmium.FileProcessor(path).with_areas()
    objects.with_filter(osmium.filter.EntityFilter(osmium.osm.AREA))
    return {
        f"{'w' if area.from_way() else 'r'}{area.orig_id()}": (dict(area.tags), _shape(area))
        for area in objects
        # An outline that could not be assembled comes with no rings.
        if area.num_rings()[0] > 0 and set(dict(area.tags)) - {"building", "source"}
    }
