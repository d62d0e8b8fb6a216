"""What pyosmium, the reference reader, finds in a PBF."""

import osmium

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
