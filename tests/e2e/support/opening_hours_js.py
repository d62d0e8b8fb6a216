"""opening_hours.js, the reference reader of the grammar, as an oracle."""

import json
import os
import subprocess

from support.paths import REPOSITORY

SCRIPT = """
const OpeningHours = require("opening_hours");
const { values, times } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const parsed = values.map((value) => new OpeningHours(value));
const stateAt = (time) => (hours) => hours.getStateString(new Date(time), true);
console.log(JSON.stringify(times.map((time) => parsed.map(stateAt(time)))));
"""


def states(values, times):
    """Returns, for each local time, the state of each value."""
    output = subprocess.check_output(
        ["node", "--input-type=commonjs", "--eval", SCRIPT],
        input=json.dumps({"values": values, "times": times}),
        cwd=REPOSITORY / "tests",
        env=os.environ | {"TZ": "UTC"},
        text=True,
    )
    return json.loads(output)
