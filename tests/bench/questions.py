"""The queries that are asked at each point."""

from dataclasses import dataclass
from urllib.parse import urlencode

LIMIT = 10


@dataclass(frozen=True)
class Question:
    """It has a target against the last release if that can answer it, and else against /healthz."""

    label: str
    times_release: float | None = None
    share_of_healthz: float | None = None
    route: str = "/near"
    radius: int | None = None
    tag: str | None = None
    q: str | None = None
    category: str | None = None

    @property
    def counts(self):
        return self.route == "/count"

    def path(self, lat, lon):
        query = {"lat": f"{lat:.6f}", "lon": f"{lon:.6f}"}
        query |= {"limit": LIMIT if self.route == "/near" else None, "radius": self.radius}
        query |= {"tag": self.tag, "q": self.q, "category": self.category}
        given = {name: value for name, value in query.items() if value is not None}
        return f"{self.route}?{urlencode(given, safe='=')}"

    def tag_pattern(self):
        """The key, and a regular expression for the value as one item of a list."""
        key, value = self.tag.split("=")
        return key, f"(^|;) *{value} *(;|$)"


NEAREST = Question("ten nearest", times_release=1.1)
ABSENT_TAG = Question("ten nearest with a tag that nothing has", tag="amenity=spaceport")
QUESTIONS = [
    NEAREST,
    Question("ten nearest amenity=cafe", times_release=1.1, tag="amenity=cafe"),
    Question("count within 10 km", times_release=1, route="/count", radius=10_000),
    Question("ten nearest q=flor within 10 km", times_release=1, radius=10_000, q="flor"),
    Question("ten nearest category=food", share_of_healthz=0.5, category="food"),
    Question("/reverse", share_of_healthz=0.4, route="/reverse"),
]
