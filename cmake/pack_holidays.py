"""A step of the build. It writes the calendars that world/holidays.h declares.

pack_holidays.py PACKAGE TABLE.c
"""

import datetime
import importlib
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

# These agree with WP_FIRST_HOLIDAY_YEAR and the manual.
YEARS = range(2020, 2046)
# The time zones give these a country of their own, so their days say nothing about the mainland.
TERRITORIES = {
    "FI": "01",
    "FR": "971 972 973 974 976 BL MF NC PF PM TF WF",
    "NO": "21 22",
    "US": "AS GU MP PR UM VI",
}
REGION_CODE_MAX = 3


def days_of(package: ModuleType, country: str, region: str | None = None) -> set[int]:
    """Counts them from the first day of the first year."""
    start = datetime.date(YEARS[0], 1, 1)
    calendar = package.country_holidays(country, subdiv=region, years=YEARS)
    return {(day - start).days for day in calendar if day.year in YEARS}


def calendars(package: ModuleType) -> Iterator[tuple[str, set[int]]]:
    for country, regions in package.list_supported_countries(include_aliases=False).items():
        national, anywhere = days_of(package, country), set()
        yield country, national
        for region in regions:
            if (
                len(region) <= REGION_CODE_MAX
                and region not in TERRITORIES.get(country, "").split()
            ):
                own = days_of(package, country, region)
                anywhere |= own - national
                yield f"{country}-{region}", own ^ national
        yield f"{country}-?", anywhere


def listed(days: set[int]) -> str:
    """C has no empty array."""
    return ",".join(map(str, sorted(days))) or "0"


def main(folder: str, output: str) -> None:
    sys.path.insert(0, folder)
    warnings.simplefilter("ignore")
    rows = [
        f'{{"{code}", {len(days)}, (const uint16_t[]){{{listed(days)}}}}},\n'
        for code, days in sorted(calendars(importlib.import_module("holidays")))
    ]
    Path(output).write_text(
        '#include "world/holidays.h"\n'
        f"const WpCalendar wp_calendars[] = {{\n{''.join(rows)}}};\n"
        f"const size_t wp_calendar_count = {len(rows)};\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
