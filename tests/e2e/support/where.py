"""Random `where` filters, each with its own evaluator. None stands for SQL's unknown."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from support import texts

PLAIN_DECIMAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)")
COMPARISONS = {"=": operator.eq, "<>": operator.ne, "!=": operator.ne, "<": operator.lt}
COMPARISONS |= {"<=": operator.le, ">": operator.gt, ">=": operator.ge}
OR, AND, NOT, ATOM = range(4)

NUMBERS = ["0", "-0", "5", "5.", "5.0", "+5", "05", ".5", "-2.5", "10", "9007199254740993"]
NOT_NUMBERS = ["1e1", " 5", "5 ", "5\n", "0x5", "5,0", "5;10", "٥", "NaN", "Infinity", ".", "5d"]
WORDS = ["cafe", "Cafe", "CAFÉ", "café", "cafe;bar", "cafe ", "", "İz", "iz", "ΟΔΟΣ", "οδοσ"]
WORDS += ["οδος", "ß", "ẞ", "Ｗ", "\U0001f680", "a\nb", "a\u2028b", "a.b", "[a]*", "end\\", "\\N"]
WORDS += [*texts.QUERY_SYNTAX, *texts.QUERY_SYNTAX_DECOYS, texts.CONTROL_CHARACTERS]
# The values that each tag takes. The tags `kind` and `lat` must not be taken for the columns.
TAGS = {
    "name": WORDS,
    "amenity": WORDS[:7],
    "name:fi": WORDS,
    "höhe.m": NUMBERS + NOT_NUMBERS,
    "level": NUMBERS + NOT_NUMBERS,
    "it's ${odd}": WORDS,
    "kind": ["node", "way", "5"],
    "lat": NUMBERS,
}


@dataclass
class Filter:
    text: str
    verdict: Callable
    binding: int = ATOM

    def select(self, places):
        return [place for place in places if self.verdict(place) is True]

    def inside(self, binding):
        return self.text if self.binding >= binding else f"({self.text})"


def random_tags(rng):
    return {"ref": "x"} | {
        key: rng.choice(pool) for key, pool in TAGS.items() if rng.random() < 0.6
    }


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def simple_lower(text):
    """One character at a time, so that no rule about context or length applies."""
    return "".join(character.lower()[0] for character in text)


def like(text, pattern):
    pieces = re.findall(r"\\.|.", pattern, re.DOTALL)
    expression = "".join({"%": ".*", "_": "."}.get(p) or re.escape(p[-1]) for p in pieces)
    return re.fullmatch(expression, text, re.DOTALL) is not None


def number(text):
    return Decimal(text) if PLAIN_DECIMAL.fullmatch(text) else None


def _unless_null(function, read):
    return lambda place: None if (value := read(place)) is None else function(value)


def _word(rng, keyword):
    return rng.choice([keyword, keyword, keyword.lower(), keyword.title()])


def _casei(rng, text):
    return f"{rng.choice(['CASEI', 'casei', 'lower'])}({text})"


def _tag(rng, key):
    bare = re.fullmatch(r"[\w:.]+", key) and key not in ("kind", "lat") and rng.random() < 0.8
    return (key if bare else f'"{key}"'), lambda place: place.tags.get(key)


def _pattern(rng, text):
    def piece(character):
        literal = "\\" + character if character in "%_\\" or rng.random() < 0.05 else character
        return rng.choices([literal, "_", "%"], [8, 1, 1])[0]

    cut = rng.randint(0, min(len(text), 6))
    head, tail = ("".join(map(piece, part)) for part in (text[:cut], text[cut:][:6]))
    return rng.choice([head + tail, f"{head}%", f"%{tail}", f"%{tail}%"])


def _condition(rng, left, read, literal):
    """`literal` draws a literal's text and value. Python orders strings as UTF-8 does."""
    (a_text, a), (b_text, b), (c_text, c) = literal(), literal(), literal()
    form = rng.choice(["compare", "compare", "IN", "BETWEEN"])
    if form == "compare":
        sign, compare = rng.choice([*COMPARISONS.items(), ("=", operator.eq)])
        return Filter(f"{left} {sign} {a_text}", _unless_null(lambda v: compare(v, a), read))
    if form == "IN":
        rest = f"{_word(rng, 'IN')} ({a_text}, {b_text},{c_text})"
        return _maybe_not(rng, left, rest, read, lambda v: v in (a, b, c))
    rest = f"{_word(rng, 'BETWEEN')} {a_text} {_word(rng, 'AND')} {b_text}"
    return _maybe_not(rng, left, rest, read, lambda v: a <= v <= b)


def _maybe_not(rng, left, rest, read, holds):
    negated = rng.random() < 0.3
    text = f"{left} {_word(rng, 'NOT')} {rest}" if negated else f"{left} {rest}"
    return Filter(text, _unless_null(lambda value: holds(value) != negated, read))


def _about_text(rng, left, read, pool):
    if rng.random() < 0.3:
        left, read = _casei(rng, left), _unless_null(simple_lower, read)

    def written(text):
        if rng.random() < 0.3:
            return _casei(rng, quoted(text)), simple_lower(text)
        return quoted(text), text

    if rng.random() < 0.6:
        return _condition(rng, left, read, lambda: written(rng.choice(pool)))
    text, pattern = written(_pattern(rng, rng.choice(pool)))
    return _maybe_not(rng, left, f"{_word(rng, 'LIKE')} {text}", read, lambda v: like(v, pattern))


def _about_number(rng, left, read):
    def literal():
        text = rng.choice(["0", "5", "5.0", "0.5", "-2.5", "2", "10", "9007199254740992"])
        return text, Decimal(text)

    return _condition(rng, left, read, literal)


def _leaf(rng):
    form = rng.choices(["text", "number", "null", "coordinate", "kind"], [10, 4, 2, 2, 1])[0]
    if form == "kind":
        return _about_text(rng, "kind", lambda place: place.kind, ["node", "NODE", "row", "way"])
    if form == "coordinate":
        column = rng.choice(["lat", "lon"])
        return _about_number(rng, column, operator.attrgetter(column))
    if form == "number":
        left, read = _tag(rng, rng.choice(["level", "höhe.m", "lat", "name"]))
        return _about_number(rng, left, _unless_null(number, read))
    key = rng.choice([*TAGS, "absent"])
    left, read = _tag(rng, key)
    if form == "text":
        return _about_text(rng, left, read, TAGS.get(key, WORDS))
    wanted = rng.random() < 0.5
    text = f"{left} {_word(rng, 'IS NULL' if wanted else 'IS NOT NULL')}"
    return Filter(text, lambda place: (read(place) is None) == wanted)


def random_filter(rng, depth):
    if depth == 0:
        return _leaf(rng)
    binding = rng.choice([OR, OR, AND, AND, NOT])
    if binding == NOT:
        inner = random_filter(rng, depth - 1)
        text = f"{_word(rng, 'NOT')} {inner.inside(ATOM)}"
        return Filter(text, _unless_null(operator.not_, inner.verdict), NOT)
    terms = [random_filter(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 3))]
    decisive = binding == OR

    def verdict(place):
        verdicts = {term.verdict(place) for term in terms}
        if decisive in verdicts:
            return decisive
        return None if None in verdicts else not decisive

    joint = f" {_word(rng, 'OR' if decisive else 'AND')} "
    return Filter(joint.join(term.inside(binding) for term in terms), verdict, binding)
