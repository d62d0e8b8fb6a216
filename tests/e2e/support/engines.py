"""Asks one engine of a service, and makes sure that it is the one that answers."""

from support.client import Client

ENGINES = ("hive", "local")


class Engine(Client):
    def __init__(self, service, name):
        super().__init__(service.origin)
        self._name = name

    def near(self, lat, lon, **parameters):
        page = super().near(lat, lon, engine=self._name, **parameters)
        assert page["engine"] == self._name, page["engine"]
        return page

    def count(self, **parameters):
        return super().count(engine=self._name, **parameters)

    def groups(self, by, **parameters):
        return super().groups(by, engine=self._name, **parameters)


def hive_failure(service, **parameters):
    """Asserts that a query of Hive is answered with a gateway's error, and returns the reason."""
    reply = service.get("/near", **{"lat": 47, "lon": 9, "engine": "hive"} | parameters)
    assert reply.status in (502, 503, 504), (reply.status, reply.body[:500])
    return reply.problem(reply.status)
