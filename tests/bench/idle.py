"""What a service with a thousand datasets costs while nobody asks."""

import shutil
import time

from measuring import WAYPOST, report_ceiling
from server_time import serve
from support.folder import DataFolder

DATASETS = 1000
WATCHED_S = 30
MOST_PERCENT = 1


def run(setting):
    data, table = DataFolder(setting.scratch / "data"), setting.scratch / "table.csv"
    table.write_text("name,lat,lon\nKiosk,60.17,24.94\n")
    WAYPOST.import_file(table, data)
    for number in range(1, DATASETS):
        shutil.copytree(data.path / "store/sample", data.path / f"store/copy{number}")
    with serve(data) as service:
        before = service.processor_s()
        time.sleep(WATCHED_S)
        percent = 100 * (service.processor_s() - before) / WATCHED_S
    return report_ceiling(f"a core, with {DATASETS:,} datasets", [percent], "%", MOST_PERCENT)
