"""A table of shops, as a company would keep it."""

import csv
import random

COLUMNS = ["code", "name", "shop", "address", "city", "phone", "lat", "lon"]
KINDS = ["bakery", "florist", "books", "kiosk", "chemist", "hardware", "clothes", "toys"]
SYLLABLES = [a + b for a in "bdfghklmnprstv" for b in ("a", "e", "i", "o", "u", "an", "er", "ol")]
SHOPS_IN_A_TOWN, STREETS, WORDS = 500, 3000, 20_000


def write(path, count, seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices(SYLLABLES, k=3)).title() for _ in range(WORDS)]
    towns = [
        (rng.choice(words), rng.uniform(44, 54), rng.uniform(0, 25))
        for _ in range(count // SHOPS_IN_A_TOWN + 1)
    ]
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(COLUMNS)
        for number in range(count):
            town, lat, lon = rng.choice(towns)
            street = rng.randrange(40)
            rows.writerow(
                [
                    f"S{number:07}",
                    " ".join(rng.choices(words, k=2)),
                    rng.choice(KINDS),
                    f"{rng.randrange(1, 200)} {words[int(lat * 1e4 + street) % STREETS]} Road",
                    town,
                    f"+49 {rng.randrange(10**9)}",
                    f"{lat + street / 1000 + rng.random() / 5000:.6f}",
                    f"{lon + rng.random() / 50:.6f}",
                ]
            )
    return path
