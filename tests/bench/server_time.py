"""The time that a service spends on requests by its own clock, which leaves the client's out."""

import re

from measuring import WAYPOST
from support.service import Service


def serve(data, *flags):
    return Service(WAYPOST, "serve", "--listen", "127.0.0.1:0", "--data", data, *flags)


def _spent_s(service, route):
    pattern = rf'waypost_request_seconds_sum\{{route="{re.escape(route)}.*\}} (\S+)'
    return sum(map(float, re.findall(pattern, service.get("/metrics").body.decode())))


def mean_ms(service, route, paths):
    """`route` is the start of the route's name in /metrics."""
    before = _spent_s(service, route)
    for path in paths:
        if (status := service.get(path).status) != 200:
            raise SystemExit(f"{path} gave {status}")
    return (_spent_s(service, route) - before) * 1000 / len(paths)
