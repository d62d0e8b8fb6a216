"""A step of the build. It writes the tables that world/zones.h declares.

pack_zones.py PACKAGE ZONE.tab TABLE.c
"""

import json
import re
import sys
from pathlib import Path

# tz-lookup writes each number as two digits of this base, which begin at "#".
BASE = 56


def to_e7(text: str, degree_digits: int) -> int:
    """Reads a sign, degrees and minutes, as ISO 6709 writes them."""
    degrees, minutes = (
        text[1 : 1 + degree_digits],
        text[1 + degree_digits : 3 + degree_digits],
    )
    return round(int(text[0] + "1") * (int(degrees) + int(minutes) / 60) * 1e7)


def read_towns(zone_tab: str) -> dict[str, str]:
    """Gives the country and the position of each zone's town, as C."""
    rows = re.findall(
        r"^(\w\w)\t([+-]\d+)([+-]\d+)\t(\S+)", Path(zone_tab).read_text("utf-8"), re.M
    )
    return {
        name: f'"{country}", {{{to_e7(lon, 3)}, {to_e7(lat, 2)}}}'
        for country, lat, lon, name in rows
    }


def main(folder: str, zone_tab: str, output: str) -> None:
    script = Path(folder, "tz.js").read_text("utf-8")
    [(text, name_list)] = re.findall(r'=("(?:[^"\\]|\\.)*"),\w+=(\["[^\]]*\])', script)
    digits = [ord(character) - ord("#") for character in json.loads(text)]
    names, towns = json.loads(name_list), read_towns(zone_tab)
    # The highest numbers are zones. They are made negative, so that C need not know the base.
    first_zone = BASE * BASE - len(names)
    numbers = (high * BASE + low for high, low in zip(digits[::2], digits[1::2], strict=True))
    tree = (number if number < first_zone else first_zone - number - 1 for number in numbers)
    # A country that is too small for a cell of its own still needs its zone.
    names += sorted(set(towns) - set(names))
    unlisted = '"", {0, 0}'
    zones = "".join(f'{{"{name}", {towns.get(name, unlisted)}}},\n' for name in names)
    Path(output).write_text(
        '#include "world/zones.h"\n'
        f"const WpZone wp_zones[] = {{\n{zones}}};\n"
        f"const size_t wp_zone_count = {len(names)};\n"
        f"const int16_t wp_zone_tree[] = {{{','.join(map(str, tree))}}};\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
