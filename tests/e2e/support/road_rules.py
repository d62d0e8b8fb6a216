"""The tables of docs/travel.md, written a second time."""

import re

MODES = ("walk", "bike", "drive")
WALK_KMH = 5
# The speeds by bike and by car, and the initials of the modes that need no tag.
CLASSES = {
    "motorway": (12, 100, "d"),
    "motorway_link": (12, 60, "d"),
    "trunk": (12, 75, "wbd"),
    "trunk_link": (12, 50, "wbd"),
    "primary": (14, 60, "wbd"),
    "primary_link": (14, 45, "wbd"),
    "secondary": (16, 50, "wbd"),
    "secondary_link": (16, 40, "wbd"),
    "tertiary": (18, 40, "wbd"),
    "tertiary_link": (18, 35, "wbd"),
    "unclassified": (18, 30, "wbd"),
    "residential": (18, 25, "wbd"),
    "road": (14, 20, "wbd"),
    "service": (14, 15, "wbd"),
    "track": (12, 12, "wbd"),
    "living_street": (12, 10, "wbd"),
    "cycleway": (18, 8, "wb"),
    "path": (12, 8, "wb"),
    "footway": (12, 8, "w"),
    "pedestrian": (10, 8, "w"),
    "platform": (10, 8, "w"),
    "steps": (0, 0, "w"),
    "corridor": (0, 0, "w"),
    "elevator": (0, 0, "w"),
    "bridleway": (8, 8, ""),
    "busway": (16, 25, ""),
}
ACCESS_KEYS = {
    "walk": ("foot", "access"),
    "bike": ("bicycle", "vehicle", "access"),
    "drive": ("motorcar", "motor_vehicle", "vehicle", "access"),
}
ALLOWING = {"yes", "designated", "permissive", "destination", "customers", "official", "dismount"}
DENYING = {"no", "private", "permit", "agricultural", "forestry", "delivery", "military"}
DENYING |= {"emergency", "restricted", "residents", "use_sidepath"}
SOFT = {"ground", "dirt", "earth", "grass", "mud", "sand", "rock"}
ROUGH = {"unpaved", "gravel", "fine_gravel", "compacted", "pebblestone", "cobblestone", "sett"}
ROUGH |= {"unhewn_cobblestone"}
STOP_CARS = {"bollard", "block", "chain", "cycle_barrier", "motorcycle_barrier", "jersey_barrier"}
STOP_CARS |= {"bus_trap", "sump_buster", "planter", "log", "debris"}
STOP_WHEELS = {"stile", "turnstile", "full-height_turnstile", "kissing_gate"}
STOP_ALL = {"wall", "fence", "hedge", "retaining_wall"}


def _class_of(tags):
    is_platform = tags.get("man_made") == "pier" or tags.get("railway") == "platform"
    return CLASSES.get(tags.get("highway", "platform" if is_platform else None))


def is_ferry(tags):
    return tags.get("route") == "ferry"


def is_road(tags):
    return is_ferry(tags) or _class_of(tags) is not None


def can_be_joined(tags):
    is_bare_pier = tags.get("man_made") == "pier" and "highway" not in tags
    is_underground = tags.get("tunnel") == "yes" or tags.get("level", "").startswith("-")
    return not (is_ferry(tags) or is_underground or is_bare_pier)


def _access(tags, mode):
    """True, False, or None where the tags leave it to the kind of road."""
    for key in ACCESS_KEYS[mode]:
        values = {value.strip() for value in tags.get(key, "").split(";")}
        if values & ALLOWING:
            return None if key in ("access", "vehicle") else True
        if values & DENYING:
            return False
    return None


def _may_use(tags, mode):
    bike_kmh, _, initials = _class_of(tags)
    if mode != "walk" and not bike_kmh:
        return False
    if (said := _access(tags, mode)) is not None:
        return said
    scale = tags.get("sac_scale")
    bans = {
        "walk": [tags.get("motorroad") == "yes"],
        "bike": [tags.get("motorroad") == "yes", scale not in (None, "strolling", "hiking")],
        "drive": [
            tags.get("service") == "emergency_access",
            tags.get("tracktype") in ("grade4", "grade5"),
        ],
    }
    is_climb = scale in ("demanding_alpine_hiking", "difficult_alpine_hiking")
    return mode[0] in initials and not is_climb and not any(bans[mode])


def _limit_kmh(text):
    if text == "walk":
        return WALK_KMH
    number = re.match(r"\d+(\.\d+)?", text)
    if not number or not 1 <= float(number[0]) < 1000:
        return None
    return float(number[0]) * (1.609344 if "mph" in text else 1)


def _minutes(text):
    if iso := re.fullmatch(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?", text):
        parts = iso.groups(0)
    elif re.fullmatch(r"\d+(:\d+){0,2}", text):
        parts = text.split(":") if ":" in text else (0, text)
    else:
        return 0
    return sum(int(part) * unit for part, unit in zip(parts, (60, 1, 1 / 60), strict=False))


def _ferry_kmh(tags, mode, length_m):
    said = _access(tags, mode)
    names_others = (
        ALLOWING & {tags.get("foot"), tags.get("bicycle")} and tags.get("vehicle") != "yes"
    )
    if said is False or (said is None and mode == "drive" and names_others):
        return 0
    minutes = _minutes(tags.get("duration", ""))
    return min(max(length_m / 1000 / (minutes / 60), 0.5), 80) if minutes else 20


def _road_kmh(tags, mode):
    bike_kmh, drive_kmh, initials = _class_of(tags)
    if not _may_use(tags, mode):
        is_pushed = mode == "bike" and initials == "w" and tags.get("bicycle") != "no"
        if not is_pushed or not _may_use(tags, "walk"):
            return 0
        return 1 if tags.get("highway") == "steps" else 4
    if mode == "walk":
        return WALK_KMH
    if mode == "bike" and tags.get("bicycle") == "dismount":
        return 4
    limit, surface = _limit_kmh(tags.get("maxspeed", "")), tags.get("surface")
    if mode == "bike":
        return min(bike_kmh, limit or 99, 8 if surface in SOFT else 12 if surface in ROUGH else 99)
    kmh = min(0.85 * limit, 1.5 * drive_kmh) if limit else drive_kmh
    return min(kmh, 20 if surface in SOFT else 30 if surface in ROUGH else 120)


def _oneway(tags, mode):
    lanes = (tags.get(f"cycleway{side}", "") for side in ("", ":left", ":right"))
    if mode == "bike" and "oneway:bicycle" in tags:
        return tags["oneway:bicycle"]
    if mode == "walk" or (mode == "bike" and any(lane.startswith("opposite") for lane in lanes)):
        return "no"
    is_round = tags.get("junction") in ("roundabout", "circular")
    return tags.get("oneway", "yes" if is_round or tags.get("highway") == "motorway" else "no")


def passage(tags, mode, length_m):
    """The speed, and whether the way may be used forwards and backwards."""
    kmh = _ferry_kmh(tags, mode, length_m) if is_ferry(tags) else _road_kmh(tags, mode)
    oneway = _oneway(tags, mode)
    if not kmh or oneway == "reversible":
        return 0, False, False
    return kmh, oneway not in ("-1", "reverse"), oneway not in ("yes", "true", "1")


def stops(tags, mode):
    if (barrier := tags.get("barrier")) is None:
        return False
    if (said := _access(tags, mode)) is not None:
        return not said
    stopping = {"walk": set(), "bike": STOP_WHEELS, "drive": STOP_WHEELS | STOP_CARS}[mode]
    return barrier in STOP_ALL | stopping or tags.get("locked") == "yes"


def restriction(tags):
    """Its value for a car, such as "no_left_turn", or None."""
    keys = ("restriction:motorcar", "restriction:motor_vehicle", "restriction")
    value = next((tags[key] for key in keys if key in tags), "")
    if re.search("motorcar|motor_vehicle", tags.get("except", "")) or value.endswith("_on_red"):
        return None
    return value if value.startswith(("no_", "only_")) else None
