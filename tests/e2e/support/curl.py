"""The real curl, since its habits are what users' uploads look like."""

import json
import subprocess

from support.waiting import PATIENCE_S


def curl(*arguments):
    """Returns the status and the JSON body. The user's .curlrc and proxies are left out."""
    command = ["curl", "-q", "-sS", "--noproxy", "*", "-w", "\n%{http_code}", *map(str, arguments)]
    output = subprocess.check_output(command, text=True, timeout=PATIENCE_S)
    body, _, status = output.rpartition("\n")
    return int(status), json.loads(body)
