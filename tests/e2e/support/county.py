"""A small mapped county with one of everything: layers, categories, addresses and odd shapes."""

from support import pbf
from support.outlines import Drawing, at, square

BORDER = {"type": "boundary", "boundary": "administrative"}
ABSENT = 999_999


def spot(east, north):
    """The (lat, lon) of a position in the county's steps, which are about ten metres."""
    return at([(east, north)])[0][::-1]


class County(Drawing):
    def __init__(self):
        super().__init__()
        self.named = {}
        self.border("Land", 2, square(-3000, 3000), {"ISO3166-1": "LI"})
        self.border("Westby", 8, [(0, 0), (100, 0), (100, 200), (0, 200)])
        self.border("Eastby", 8, [(100, 0), (200, 0), (200, 200), (100, 200)])
        half, _ = self.halves(at(square(300, 400)))
        members = [("way", half.id, "outer"), ("way", ABSENT, "outer")]
        self.note("r", self.relation(members, BORDER | {"admin_level": "8", "name": "Cutby"}))
        self.note("w", self.area(at(square(5, 95)), {"place": "island", "name": "Isle"}))
        self.note("w", self.area(at(square(10, 40)), {"shop": "mall", "name": "Mall"}))
        self.note("w", self.area(at(square(12, 16)), {"shop": "books", "name": "Books"}))
        self.note(
            "r",
            self.multipolygon(
                at(square(110, 190)), at(square(140, 160)), {"leisure": "park", "name": "Ring"}
            ),
        )
        house = {"building": "yes", "addr:housenumber": "7;9", "addr:street": "Long Road"}
        self.named["house"] = f"w{self.area(at(square(50, 52)), house).id}"
        self.note(
            "w",
            self.way(
                self.refs(at([(0, 55), (200, 55)])), {"highway": "residential", "name": "Long Road"}
            ),
        )
        self.node("Both", 20, 20, amenity="cafe", shop="bakery")
        self.node("Chemist", 105, 20, amenity="pharmacy", opening_hours="Mo-Fr 08:00-18:00")
        self.node(
            "Pizza",
            150,
            20,
            amenity="restaurant",
            cuisine="pizza",
            opening_hours="17:00-01:00; Tu off",
        )
        self.node("Empty", 21, 20, shop="vacant")
        self.node("Gone", 22, 20, amenity="restaurant", disused="yes")
        self.node("Lamp", 23, 20, highway="street_lamp")
        self.node("Farby", 500, 500, place="village")

    def note(self, prefix, made):
        self.named[made.tags["name"]] = f"{prefix}{made.id}"

    def node(self, name, east, north, **tags):
        self.refs(at([(east, north)]), tags | {"name": name})
        self.note("n", self.nodes[-1])

    def border(self, name, level, figure, tags=None):
        members = [("way", half.id, "outer") for half in self.halves(at(figure))]
        self.note(
            "r",
            self.relation(
                members, BORDER | {"admin_level": str(level), "name": name} | (tags or {})
            ),
        )

    def content(self):
        return pbf.extract(self.objects())

    def load(self, service):
        job = service.finish(
            service.request("POST", "/jobs", self.content(), dataset="sample").json(202)
        )
        assert job["state"] == "done", job
        return job
