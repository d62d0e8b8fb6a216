"""A step of the build. It writes the tables that world/address_formats.h declares.

pack_addresses.py PACKAGE TABLE.c
"""

import json
import re
import sys
from pathlib import Path

# The parts that Waypost knows. Where a template offers a choice, the earliest here is taken.
LETTERS = {
    "road": "r",
    "house_number": "h",
    "postcode": "p",
    "city": "c",
    "state_code": "S",
    "state": "s",
    "country": "n",
}
CHOICE = re.compile(r"\{\{#first\}\}.*?\{\{/first\}\}|\{\{\{\w+\}\}\}")


def shorten(template: str) -> str:
    """Turns a template of Mustache into lines with marks such as %r."""
    if "{{{city}}}" not in template:
        template = re.sub(r"\b(town|municipality|village)\b", "city", template)
    used = set()

    def choose(choice: re.Match) -> str:
        offered = re.findall(r"\{\{\{(\w+)\}\}\}", choice[0])
        part = next((part for part in LETTERS if part in offered), None)
        if part is None or part in used:
            return ""
        used.add(part)
        return "%" + LETTERS[part]

    lines = [line.strip() for line in CHOICE.sub(choose, template).split("\n") if "%" in line]
    # Every label needs these, though the post of a small country does without.
    if "city" not in used:
        lines.insert(len(lines) - ("%n" in lines[-1]), "%c")
    if "country" not in used:
        lines.append("%n")
    if "house_number" not in used:
        lines.insert(0, "%h")
    return "\n".join(lines)


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def main(folder: str, output: str) -> None:
    templates, states, languages = (
        json.loads(Path(folder, "src/templates", name).read_text("utf-8"))
        for name in ("templates.json", "state-codes.json", "country-to-lang.json")
    )
    rows = []
    for code in [
        "default",
        *sorted(code for code in templates if re.fullmatch("[A-Z]{2}", code)),
    ]:
        template = templates[templates[code].get("use_country", code)]
        lines = shorten(template.get("address_template", templates["default"]["address_template"]))
        # The first gives the country's name, and Spain's are listed from Catalan on.
        spoken = " ".join(
            sorted(languages.get(code, []), key=lambda each: each.upper() != code)
        ).lower()
        codes = "".join(
            f"{{{quote(name)}, {quote(str(state['key']))}}}, "
            for state in (states.get(code, []) if "%S" in lines else [])
            for name in (
                state["name"].values() if isinstance(state["name"], dict) else [state["name"]]
            )
        )
        rows.append(
            f"{{{quote(code.replace('default', ''))}, {quote(spoken)}, {quote(lines)}, "
            f"(const WpStateCode[]){{{codes}{{0}}}}}},\n"
        )
    Path(output).write_text(
        '#include "world/address_formats.h"\n'
        f"const WpAddressFormat wp_address_formats[] = {{\n{''.join(rows)}}};\n"
        f"const size_t wp_address_format_count = {len(rows)};\n",
        "utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
