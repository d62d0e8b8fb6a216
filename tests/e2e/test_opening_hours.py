"""`open_at` and `hours_at`, against the specification, opening-hours-py and opening_hours.js."""

import re
from collections import Counter
from datetime import datetime, timedelta
from itertools import permutations

import opening_hours
import osmium

from support import extracts, opening_hours_js, pbf
from support.client import names

# 2026-03-02 is a Monday. Each row has a value, a time, the state then, and when that ends.
CASES = """
Mo-Fr 08:00-18:00                        | 03-02T08:00 | open    | 03-02T18:00
Mo-Fr 08:00-18:00                        | 03-06T18:00 | closed  | 03-09T08:00
24/7                                     | 03-02T03:00 | open    |
Fr 20:00-03:00; Sa 10:00-12:00           | 03-07T01:00 | open    | 03-07T03:00
Sa 22:00-26:00; Su off                   | 03-08T01:59 | open    | 03-08T02:00
Mo-Su 10:00-10:00                        | 03-02T09:00 | open    |
Mo-Fr 08:00-18:00; We 10:00-12:00        | 03-04T09:00 | closed  | 03-04T10:00
Mo-Fr 08:00-12:00, We 14:00-16:00        | 03-04T09:00 | open    | 03-04T12:00
Mo, We 10:00-12:00                       | 03-02T13:00 | closed  | 03-04T10:00
Mo-Fr 08:00-18:00; We 12:00-13:00 off    | 03-04T12:30 | closed  | 03-04T13:00
Mo 10:00-16:00+                          | 03-02T15:00 | open    | 03-02T16:00
Mo 10:00-16:00+                          | 03-02T16:00 | unknown | 03-03T00:00
Mo 18:00+                                | 03-02T17:00 | closed  | 03-02T18:00
Mo 10:00-12:00 "ring first"              | 03-02T11:00 | unknown | 03-02T12:00
Mo 10:00-12:00 open "a; b"               | 03-02T11:00 | open    | 03-02T12:00
"by appointment"                         | 03-02T11:00 | unknown |
Mo 10:00-12:00 || "call"                 | 03-02T13:00 | unknown | 03-09T10:00
Nov-Feb 10:00-12:00                      | 03-02T11:00 | closed  | 11-01T10:00
24/7; Dec 24-26,31 off                   | 12-27T00:00 | open    | 12-31T00:00
2026 Mar 10-2026 Apr 02: Tu 09:00-10:00  | 03-02T11:00 | closed  | 03-10T09:00
week 02-52/2 Sa 09:00-13:00              | 03-08T11:00 | closed  | 03-21T09:00
Sa[1,-1] 09:00-13:00                     | 03-08T11:00 | closed  | 03-28T09:00
Mar Su[-1]-Oct Su[-1] 09:00-13:00        | 03-08T11:00 | closed  | 03-29T09:00
24/7; easter -2 days off                 | 03-08T11:00 | open    | 04-03T00:00
Mo-Fr 08:00-18:00; PH off                | 03-02T09:00 | open    | 03-02T18:00
Mon\u2013Fri 8.00\u201318.00\\nSat 9-14    | 03-07T09:00 | open    | 03-07T14:00
mo-fr: 9am - 5:30pm;                     | 03-02T12:00 | open    | 03-02T17:30
Mo-Fr 9-5                                | 03-02T12:00 | unknown |
whenever we like                         | 03-02T12:00 | unknown |
sunrise-sunset                           | 03-02T12:00 | open    | 03-02T17:48
"""


def load_values(service, values, **options):
    tags = (
        {"name": str(i)} | ({"opening_hours": value} if value else {})
        for i, value in enumerate(values)
    )
    service.load(
        pbf.extract([pbf.Node(i, 60.17, 24.94, each) for i, each in enumerate(tags)]), **options
    )


def hours(service, time, **more):
    page = service.near(60, 25, hours_at=time, limit=10_000, **more)
    found = (feature["properties"]["hours"] for feature in page["features"])
    return [(each["state"], each["until"]) for each in found]


def test_values_mean_what_the_specification_says(service):
    rows = [[cell.strip() for cell in line.rsplit("|", 3)] for line in CASES.strip().splitlines()]
    load_values(service, [row[0].replace("\\n", "\n") for row in rows])
    for number, (value, time, state, until) in enumerate(rows):
        assert hours(service, f"2026-{time}")[number] == (
            state,
            f"2026-{until}" if until else None,
        ), value
        assert service.count(open_at=f"2026-{time}", tag=f"name={number}") == (state == "open")


def states(service, time):
    return [state for state, _ in hours(service, time)]


def test_a_word_that_is_another_day_in_another_language_is_unknown(service):
    ambiguous = ["ma-su", "Ma", "Mo-So", "so", "lu-ju", "di-sa", "do", "lun,mar", "mar-dom"]
    plain = ["lun-dom", "Mo-Mi", "Mar", "March lun", "пн-пт"]
    load_values(service, [f"{days} 10:00-22:00" for days in ambiguous + plain])
    expected = ["unknown"] * len(ambiguous) + ["open"] * len(plain)
    assert states(service, "2026-03-02T12:00") == expected


def test_a_value_that_only_closes_says_nothing_of_other_times(service):
    values = ["Nov-Apr off", "Su off; PH off", "12:00-13:00 closed", "off", "Jul off"]
    load_values(service, [*values, "Nov-Apr off; Mo 08:00-09:00"])
    assert hours(service, "2026-07-01T10:00") == [
        ("unknown", "2026-11-01T00:00"),
        ("unknown", "2026-07-05T00:00"),
        ("unknown", "2026-07-01T12:00"),
        ("closed", None),
        ("closed", "2026-08-01T00:00"),
        ("closed", "2026-07-06T08:00"),
    ]


def test_a_year_before_months_is_read_as_opening_hours_js_does(service):
    dates = [
        "2025 Nov-Mar",
        "2025 Mar-May",
        "2025 Jan,Mar",
        "2025 Jan-Feb,Nov-Jun",
        "2025,2027 Mar",
    ]
    dates += ["2025-2026 Nov-Mar", "2025 Oct Su[-1]-Mar Su[-1]", "2025 Nov 01-2026 Mar 31"]
    dates += ["2025 Jan 15,Mar 15", "2025 Jan,Mar 15"]
    values = [f"24/7; {each} off" for each in dates] + ["2025 Jan-Feb 08:00-12:00, Mar 08:00-12:00"]
    load_values(service, values)
    times = [f"{year}-{month:02}-15T11:00" for year in (2025, 2026) for month in range(1, 13)]
    for time, expected in zip(times, opening_hours_js.states(values, times), strict=True):
        assert states(service, time) == expected, time


def test_where_two_readers_disagree_on_a_rule_with_no_days_it_is_unknown(service):
    rules = ["Mo-Fr 10:00-18:00", "Mo 09:00-11:00", "11:00-15:00", "16:00-19:00", "Sa off"]
    rules += ["14:00-17:00 unknown"]
    values = ["; ".join(each) for size in (2, 3) for each in permutations(rules, size)]
    load_values(service, values)
    times = [
        f"2026-03-0{day}T{hour:02}:30" for day in (2, 3, 7) for hour in (9, 10, 12, 14, 17, 18)
    ]
    disputes = 0
    for time, by_js in zip(times, opening_hours_js.states(values, times), strict=True):
        for value, own, js in zip(values, states(service, time), by_js, strict=True):
            py = by_the_library(opening_hours.OpeningHours(value), datetime.fromisoformat(time))[0]
            assert own == (js if js == py else "unknown"), (value, time, js, py)
            disputes += js != py
    assert disputes > 100


def test_a_request_can_say_that_a_day_is_a_holiday(service):
    load_values(
        service,
        [
            "Mo-Fr 08:00-18:00; PH off",
            "SH 08:00-12:00",
            "PH Sa 08:00-12:00",
            "Su,PH 08:00-12:00",
            None,
        ],
    )
    found = [
        names(service.near(60, 25, open_at="2026-03-02T09:00", **more))
        for more in ({}, {"holiday": "public"}, {"holiday": "school"})
    ]
    assert found == [["0"], ["3"], ["0", "1"]]
    assert hours(service, "2026-03-02T09:00")[-1] == ("unknown", None)


def test_a_time_zone_can_be_given(service):
    load_values(service, ["Mo 10:00-12:00", "sunrise-sunset"])
    assert hours(service, "2026-03-02T09:00Z")[0] == ("open", "2026-03-02T12:00")
    assert hours(service, "2026-03-02T09:00Z", tz="Europe/London")[0][0] == "closed"
    for name, value in (
        ("tz", "/etc/localtime"),
        ("tz", "Mars/Olympus"),
        ("open_at", "2026-02-30T10:00"),
        ("holiday", "yes"),
    ):
        assert service.get("/count", **{name: value}).problem(400).startswith(name)
    assert hours(service, "2026-03-02T04:00-05:00", tz="Europe/Helsinki")[0] == (
        "open",
        "2026-03-02T12:00",
    )

    load_values(service, ["24/7", "sunrise-sunset"], tz="Europe/Helsinki")
    assert service.datasets()["sample"]["tz"] == "Europe/Helsinki"
    assert "0" in names(service.near(60, 25, open_at="now"))
    # At midsummer the sun sets in Helsinki at 22:50.
    state, until = hours(service, "2026-06-21T12:00")[1]
    assert (state, "2026-06-21T22:48" <= until <= "2026-06-21T22:52") == ("open", True)


def test_hours_come_in_csv_and_with_one_item(service):
    load_values(service, ["Mo 10:00-12:00"])
    header, row = service.get("/near", lat=60, lon=25, hours_at="2026-03-02T11:00", f="csv").csv()
    assert (header[-2:], row[-2:]) == (["hours_state", "hours_until"], ["open", "2026-03-02T12:00"])
    item = service.get("/collections/sample/items/n0", hours_at="2026-03-02T11:00").json()
    assert item["properties"]["hours"] == {
        "state": "open",
        "until": "2026-03-02T12:00",
        "tz": "Europe/Helsinki",
    }


def real_values():
    paths = sorted(extracts.DATA.glob("osm/*.pbf")) or [extracts.helsinki()]
    wanted = osmium.filter.KeyFilter("opening_hours")
    return Counter(
        each.tags["opening_hours"]
        for path in paths
        for each in osmium.FileProcessor(path).with_filter(wanted)
    )


def is_comparable(value):
    """The library departs from the specification on these. The sun needs a place on both sides."""
    spans = re.findall(r"(\d+):(\d\d) ?- ?(\d+):(\d\d)", value)
    ends = [((int(a), int(b)), (int(c), int(d))) for a, b, c, d in spans]
    past_midnight = any(
        end > (24, 0) or (0, 0) < end <= start or end == start for start, end in ends
    )
    return not past_midnight and not re.search(r'[+"]|[A-Za-z], +[A-Z]|sun[rs]|dawn|dusk', value)


def may_be_unknown(value):
    """Whether it has a later rule with no days, or only rules that close."""
    rules = [rule.strip() for rule in value.split(";") if rule.strip()]
    only_closes = all(rule.endswith(("off", "closed")) for rule in rules)
    return only_closes or any(re.match(r"\d+:\d\d", rule) for rule in rules[1:])


def by_the_library(parsed, time):
    change = parsed.next_change(time)
    is_soon = change and change < time + timedelta(days=4 * 365)
    return str(parsed.state(time)[0]).lower(), change.isoformat(
        timespec="minutes"
    ) if is_soon else None


def test_real_values_are_understood_as_the_library_does(service, rng, sized, figure):
    uses = real_values()
    values = list(uses)
    load_values(service, values)
    times = [
        datetime(2026, 1, 1) + timedelta(minutes=rng.randrange(525_600))
        for _ in range(sized(plain=20, slow=200, exhaustive=200))
    ]
    answers = dict(
        zip(
            values,
            zip(
                *(
                    hours(service, time.isoformat(), tz="Europe/Vaduz", holiday="none")
                    for time in times
                ),
                strict=True,
            ),
            strict=True,
        )
    )
    # Only a comment can rightly leave every time unknown.
    unread = [
        v
        for v in values
        if set(answers[v]) == {("unknown", None)} and not re.fullmatch(r'\s*".*"\s*', v)
    ]
    understood = 1 - sum(uses[value] for value in unread) / uses.total()

    compared = [value for value in values if is_comparable(value) and opening_hours.validate(value)]
    differing = []
    for value in compared:
        parsed = opening_hours.OpeningHours(value, max_interval_days=4 * 366)
        own, expected = list(answers[value]), [by_the_library(parsed, time) for time in times]
        if may_be_unknown(value):
            # The library says closed where nobody can know. Other tests pin those times down.
            pairs = zip(own, expected, strict=True)
            agrees = all(a == b or (a, b) == ("unknown", "closed") for (a, _), (b, _) in pairs)
        else:
            agrees = own == expected
        if not agrees:
            differing.append(value)
    agreement = f"{len(compared) - len(differing)} of {len(compared)} agree at {len(times)} times"
    figure(f"{understood:.1%} of {uses.total()} values understood; {agreement}")
    print(*unread, "", *differing, sep="\n")
    assert understood >= 0.97
    assert len(differing) <= 0.01 * len(compared)
