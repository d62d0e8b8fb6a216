"""Random edits of a real extract, written as OSM diffs, and osmium's word on their result."""

import gzip
import subprocess
from dataclasses import dataclass, replace
from xml.sax.saxutils import quoteattr

import osmium

# Unlike osmium, Waypost adds nothing outside an extract, unless its box is given so.
EVERYWHERE = ("--bbox=-180,-90,180,90",)
KINDS = {"n": "node", "w": "way", "r": "relation"}


@dataclass(frozen=True)
class Object:
    kind: str
    id: int
    version: int
    tags: dict
    parts: tuple  # a node's lat and lon, a way's nodes, or a relation's (type, ref, role)s
    action: str = "modify"
    timestamp: str = ""

    def xml(self):
        head = f'{KINDS[self.kind]} id="{self.id}"'
        head += f' version="{self.version}"' if self.version else ""
        head += f' timestamp="{self.timestamp}"' if self.timestamp else ""
        inner = [f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in self.tags.items()]
        if self.kind == "n":
            head += ' lat="{:.7f}" lon="{:.7f}"'.format(*self.parts)
        elif self.kind == "w":
            inner += [f'<nd ref="{ref}"/>' for ref in self.parts]
        else:
            inner += [
                f'<member type="{KINDS[kind]}" ref="{ref}" role={quoteattr(role)}/>'
                for kind, ref, role in self.parts
            ]
        return f"<{self.action}><{head}>{''.join(inner)}</{KINDS[self.kind]}></{self.action}>"


def diff(objects):
    body = "\n".join(each.xml() for each in objects)
    return gzip.compress(f'<osmChange version="0.6">{body}</osmChange>'.encode(), mtime=0)


def parts_of(each):
    if each.is_node():
        return each.lat, each.lon
    if each.is_way():
        return tuple(node.ref for node in each.nodes)
    return tuple((member.type, member.ref, member.role) for member in each.members)


class History:
    """Each call of `step` gives the objects of the next diff."""

    def __init__(self, extract, rng):
        self._rng = rng
        self._now = {kind: {} for kind in KINDS}
        for each in osmium.FileProcessor(extract):
            kind = each.type_str()
            self._now[kind][each.id] = Object(
                kind, each.id, each.version, dict(each.tags), parts_of(each)
            )
        self._next_id = max(self._now["n"]) + 1
        self._touched = []

    def _create(self, kind, tags, parts):
        self._next_id += 1
        return Object(kind, self._next_id, 1, tags, parts, "create")

    def _create_near(self, node):
        lat, lon = node.parts
        steps = [(0, 0), (0, 1e-4), (1e-4, 1e-4)]
        corners = [self._create("n", {}, (lat + y, lon + x)) for y, x in steps]
        ring = self._create("w", {"shop": "kiosk"}, tuple(n.id for n in [*corners, corners[0]]))
        tags = {"type": "multipolygon", "leisure": "park"}
        park = self._create("r", tags, (("w", ring.id, "outer"),))
        return [*corners, ring, park, self._create("n", {"amenity": "cafe"}, node.parts)]

    def _change(self, old):
        new = replace(old, version=old.version + 1, action="modify")
        choice = self._rng.random()
        if choice < 0.2:
            return [replace(new, action="delete")]
        if choice < 0.4:
            return [replace(new, tags=old.tags | {"shop": "books", "name": f"Ü <{new.version}>"})]
        if choice < 0.5:
            return [replace(new, tags={})]
        if old.kind != "n":
            return [replace(new, parts=old.parts[1:] or old.parts)]
        if choice < 0.9:
            return [replace(new, parts=tuple(x + self._rng.gauss(0, 1e-4) for x in old.parts))]
        return self._create_near(old)

    def step(self, count):
        ids = {kind: list(objects) for kind, objects in self._now.items() if objects}
        changed = []
        for _ in range(count):
            kind = self._rng.choice([kind for kind in "nnnwwr" if kind in ids])
            key = (kind, self._rng.choice(ids[kind]))
            if self._touched and self._rng.random() < 0.3:
                key = self._rng.choice(self._touched)
            for each in self._change(self._now[key[0]][key[1]]):
                self._now[each.kind][each.id] = each
                self._touched.append((each.kind, each.id))
                changed.append(each)
        return changed


def run_osmium(command, output, *arguments):
    subprocess.run(["osmium", command, *arguments, "--overwrite", "-o", output], check=True)
    return output
