"""Distances to stored shapes, found by measuring to every edge in three dimensions."""

import numpy
import shapely

from support.client import distances, ids
from support.oracle import EARTH_RADIUS_M, ID_PREFIXES

# Over so many degrees an edge is a straight chord, to within a millimetre or two.
STEP = 0.002


def feature_id(row):
    return f"{ID_PREFIXES[row['kind']]}{row['id']}"


def shapes_of(rows):
    """Each row's shape, or else its point, by feature id."""
    return {feature_id(row): shapely.from_wkb(row["shape"] or row["geometry"]) for row in rows}


def tolerance_m(distance):
    return 0.1 + distance / 1000


def unit_vectors(coordinates):
    lon, lat = numpy.radians(coordinates).T
    return numpy.stack(
        [numpy.cos(lat) * numpy.cos(lon), numpy.cos(lat) * numpy.sin(lon), numpy.sin(lat)], axis=1
    )


class Ruler:
    def __init__(self, shapes):
        self.ids = list(shapes)
        parts, owners = numpy.array(list(shapes.values())), numpy.arange(len(shapes))
        for _ in range(2):
            parts, index = shapely.get_parts(parts, return_index=True)
            owners = owners[index]
        is_area = shapely.get_dimensions(parts) == 2
        self._areas, self._area_owners = parts[is_area], owners[is_area]
        rings, index = shapely.get_rings(self._areas, return_index=True)
        paths = shapely.segmentize(numpy.concatenate([rings, parts[~is_area]]), STEP)
        owners = numpy.concatenate([self._area_owners[index], owners[~is_area]])
        coordinates, path = shapely.get_coordinates(paths, return_index=True)
        self._owners, self._starts = owners[path], unit_vectors(coordinates)
        goes_on = numpy.roll(path, -1) == path
        goes_on[-1] = False
        self._edges = (numpy.roll(self._starts, -1, axis=0) - self._starts) * goes_on[:, None]
        self._squares = numpy.maximum((self._edges**2).sum(axis=1), 1e-40)

    def distances(self, lat, lon):
        offsets = unit_vectors([(lon, lat)]) - self._starts
        along = numpy.clip((offsets * self._edges).sum(axis=1) / self._squares, 0, 1)
        chords = numpy.linalg.norm(offsets - along[:, None] * self._edges, axis=1)
        nearest = numpy.full(len(self.ids), 2.0)
        numpy.minimum.at(nearest, self._owners, chords)
        nearest[self._area_owners[shapely.intersects_xy(self._areas, lon, lat)]] = 0
        return dict(
            zip(self.ids, (2 * EARTH_RADIUS_M * numpy.arcsin(nearest / 2)).tolist(), strict=True)
        )

    def assert_answers(self, client, lat, lon, radius, limit=40, **query):
        """Pages through a circle. Only a place right on its edge may go either way."""
        expected = self.distances(lat, lon)
        query |= {"radius": radius}
        pages = client.pages(lat, lon, limit=limit, **query)
        found = [pair for page in pages for pair in zip(ids(page), distances(page), strict=True)]
        story = (lat, lon, query)
        assert [
            (name, d, expected[name])
            for name, d in found
            if abs(d - expected[name]) > tolerance_m(d)
        ] == [], story
        assert [d for _, d in found] == sorted(d for _, d in found), story
        assert len(dict(found)) == len(found) == client.count(lat=lat, lon=lon, **query), story
        surely_inside = {name for name, d in expected.items() if d <= radius - tolerance_m(d)}
        assert surely_inside - dict(found).keys() == set(), story
        assert all(d <= radius for _, d in found), story
        assert (
            ids(client.near(lat, lon, limit=10_000, **query))
            == [name for name, _ in found][:10_000]
        ), story
        return len(found)
