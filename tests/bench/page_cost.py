"""The last page of a collection's items beside the first."""

import re

import server_time
from measuring import WAYPOST, alternate, report, report_ratio
from support.client import next_link
from support.folder import DataFolder

# The two pages hold different places, so equal work is not equal time.
TARGET = 0.5
ITEMS = "/collections/sample/items"
PAGE = 100
REQUESTS = 200


def last_page(service):
    """Follows the links, in long strides, to the dataset's last PAGE places."""
    remaining, path = service.count(), f"{ITEMS}?limit={PAGE}"
    print(f"  {remaining:,} places, in pages of {PAGE}", flush=True)

    def with_limit(limit):
        return re.sub(r"\blimit=\d+", f"limit={limit}", path)

    while remaining > PAGE:
        page = service.get(with_limit(min(10_000, remaining - PAGE))).json()
        remaining -= len(page["features"])
        if not next_link(page):
            raise SystemExit(f"the pages end {remaining:,} places early")
        path = next_link(page).removeprefix(service.origin)
    if len(service.get(with_limit(PAGE + 1)).json()["features"]) != remaining:
        raise SystemExit("the pages do not add up to the dataset")
    return with_limit(PAGE)


def run(setting):
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data)
    with server_time.serve(data) as service:

        def contender(path):
            return lambda: server_time.mean_ms(service, "/collections", [path] * REQUESTS)

        first, last = alternate(
            setting.rounds, contender(f"{ITEMS}?limit={PAGE}"), contender(last_page(service))
        )
    report("the first page", first, "ms", 3)
    report("the last page", last, "ms", 3)
    return report_ratio("speed of the last against the first", first, last, TARGET)
