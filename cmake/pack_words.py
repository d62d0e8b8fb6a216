"""A step of the build. It writes the words of three packages in the form of vocabulary.txt.

pack_words.py ABBREVIATIONS ADDRESSES BRANDS WORDS.txt
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Beyond this, a form is a whole word, and two of those need not mean the same.
ABBREVIATION_MAX = 5


def read(*path: str | Path) -> Any:
    return json.loads(Path(*path).read_text("utf-8"))


def line(role: str, value: str, phrases: list[str]) -> str:
    listed = ", ".join(re.sub("[,|]", " ", phrase) for phrase in phrases)
    return f"{role} {value.replace('|', ' ')} | {listed}\n"


def token_lines(language: str, groups: list[dict]) -> Iterator[tuple[str, str]]:
    """Gives each line with its section."""
    for group in groups:
        forms = [form for form in group["tokens"] if re.fullmatch(r"\w+\.?", form)]
        kind = group.get("type")
        if group.get("regex") or group.get("skipBoundaries") or not forms:
            continue
        number = re.match(r"\d+", forms[0])
        if kind in ("number", "ordinal"):
            if number:
                yield language, line("number", number[0], forms[1:])
            continue
        if kind == "determiner":
            yield language, line("filler", "", forms)
        if kind == "way":
            yield "*", line("street", "", [form for form in forms if len(form) > 1])
        for form in forms:
            # A single letter stands for too much in all languages together.
            others = [
                other
                for other in forms
                if other != form and (min(len(form), len(other)) <= ABBREVIATION_MAX or kind)
            ]
            for other in others:
                is_local = min(len(form.strip(".")), len(other.strip("."))) == 1
                yield (language if is_local else "*"), line("spelling", other, [form])


def state_lines(states: dict[str, list[dict]]) -> Iterator[tuple[str, str]]:
    for country, listed in states.items():
        for state in listed:
            names, code = state["name"], str(state["key"])
            names = list(names.values()) if isinstance(names, dict) else [names]
            yield (
                "*",
                line("state", f"{country}-{code}", names + [code] * code.isalpha()),
            )


def brand_lines(index: dict[str, dict]) -> Iterator[tuple[str, str]]:
    for path, category in index.items():
        for item in category["items"] if path.startswith("brands/") else []:
            name = item["tags"].get("name") or item["tags"].get("brand")
            if name and item.get("matchNames"):
                yield "*", line("brand", name, item["matchNames"])


def main(abbreviations: str, addresses: str, brands: str, output: str) -> None:
    lines = [
        *state_lines(read(addresses, "src/templates/state-codes.json")),
        *brand_lines(read(brands, "dist/json/nsi.min.json")["nsi"]),
    ]
    for file in sorted(Path(abbreviations, "tokens").glob("*.json")):
        lines += token_lines(file.stem, read(file))
    sections: dict[str, dict[str, None]] = {}
    for section, text in lines:
        sections.setdefault(section, {})[text] = None
    Path(output).write_text(
        "".join(f"[{name}]\n{''.join(texts)}" for name, texts in sections.items()),
        "utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
