"""GraphHopper on one extract and on this machine alone."""

from contextlib import contextmanager

import yaml

from support.background import Background
from support.client import Client
from support.histories import run_osmium
from support.paths import REPOSITORY
from support.ports import free_port
from support.program import Program
from support.road_oracle import metres

JAR = REPOSITORY / ".cache/graphhopper/graphhopper-web.jar"
VALUES = (
    "car_access, car_average_speed, road_access, road_class, roundabout, country, hike_rating,"
    "mtb_rating, bike_access, bike_average_speed, bike_priority, bike_road_access, foot_access,"
    "foot_average_speed, foot_priority, foot_road_access"
)
# Its own profile for bikes goes far round for a quiet road, and pushes against one-way streets.
# This one has the same access and speeds, and asks for the quickest way, as Waypost does.
QUICKEST_BY_BIKE = {
    "priority": [{"if": "!bike_access || mtb_rating > 2 || hike_rating > 1", "multiply_by": "0"}],
    "speed": [{"if": "true", "limit_to": "bike_average_speed"}],
}
PROFILES = [
    {"name": "walk", "custom_model_files": ["foot.json"]},
    {"name": "bike", "custom_model": QUICKEST_BY_BIKE},
    {"name": "pleasant_bike", "custom_model_files": ["bike.json"]},
    {
        "name": "drive",
        "custom_model_files": ["car.json"],
        "turn_costs": {"vehicle_types": ["motorcar", "motor_vehicle"]},
    },
]


class Graphhopper(Client):
    def route(self, start, end, profile):
        """Its length with the walks to and from the road. None if there is no way."""
        points = [f"{lat},{lon}" for lon, lat in (start, end)]
        reply = self.get("/route", point=points, profile=profile, points_encoded="false")
        if reply.status == 400:
            return None
        (path,) = reply.json()["paths"]
        first, last = path["snapped_waypoints"]["coordinates"]
        return metres(start, first) + path["distance"] + metres(last, end)


@contextmanager
def graphhopper(extract, folder):
    port = free_port()
    settings = {
        "graphhopper": {
            "datareader.file": str(run_osmium("sort", folder / "sorted.osm.pbf", extract)),
            "graph.location": str(folder / "graph"),
            "graph.encoded_values": VALUES,
            "import.osm.ignored_highways": "",
            "profiles": PROFILES,
        },
        "server": {
            "application_connectors": [{"type": "http", "port": port, "bind_host": "127.0.0.1"}],
            "admin_connectors": [],
            "request_log": {"appenders": []},
        },
    }
    (folder / "config.yml").write_text(yaml.safe_dump(settings))
    with Background(Program("java", "-jar", JAR), "server", folder / "config.yml") as server:
        server.await_output("Started Server")
        yield Graphhopper(f"http://127.0.0.1:{port}")
