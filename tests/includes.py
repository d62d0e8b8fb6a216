"""Checks the direction of the includes under a folder, and that no modules include each other.

A module is a .c file with its .h. Usage: includes.py FOLDER
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# Each folder may include only itself and those before it.
LAYERS = [
    *("base", "geo", "world", "model", "codec", "net", "storage", "index", "search", "travel"),
    *("ingest", "catalog", "postgres", "cluster", "export", "jobs", "http", "cli"),
]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def find_faults(root: Path) -> list[str]:
    faults: list[str] = []
    modules: dict[str, set[str]] = {}
    root = root.resolve()
    for path in sorted(root.rglob("*.[ch]")):
        source = path.relative_to(root)
        if source.parts[0] not in LAYERS:
            faults.append(f"{source} is in none of the folders {', '.join(LAYERS)}")
            continue
        used = modules.setdefault(str(source.with_suffix("")), set())
        for name in INCLUDE.findall(path.read_text()):
            found = [each for each in (path.parent / name, root / name) if each.is_file()]
            if not found:
                continue
            header = found[0].resolve().relative_to(root)
            if header.parts[0] in LAYERS[LAYERS.index(source.parts[0]) + 1 :]:
                faults.append(f"{source} includes {header}, which is in a later folder")
            if header.with_suffix("") != source.with_suffix(""):
                used.add(str(header.with_suffix("")))
    try:
        TopologicalSorter(modules).prepare()
    except CycleError as error:
        faults.append(f"these include each other: {' -> '.join(reversed(error.args[1]))}")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1]))) or None)
