"""The queries that every contender answers."""

from dataclasses import dataclass
from urllib.parse import urlencode

LIMIT = 10


@dataclass(frozen=True)
class Question:
    label: str
    share_of_healthz: float
    counts: bool = False
    radius: int | None = None
    tag: str | None = None
    q: str | None = None

    def path(self, lat, lon):
        query = {"lat": f"{lat:.6f}", "lon": f"{lon:.6f}", "limit": None if self.counts else LIMIT}
        query |= {"radius": self.radius, "tag": self.tag, "q": self.q}
        given = {name: value for name, value in query.items() if value is not None}
        return f"{'/count' if self.counts else '/near'}?{urlencode(given, safe='=')}"

    def tag_pattern(self):
        """The key, and a regular expression for the value as one item of a list."""
        key, value = self.tag.split("=")
        return key, f"(^|;) *{value} *(;|$)"


NEAREST = Question("ten nearest", 0.5)
QUESTIONS = [
    NEAREST,
    Question("ten nearest amenity=cafe", 0.4, tag="amenity=cafe"),
    Question("ten nearest shop=florist", 0.4, tag="shop=florist"),
    Question("count within 10 km", 0.5, counts=True, radius=10_000),
    Question("ten nearest q=flor within 10 km", 0.2, radius=10_000, q="flor"),
]
