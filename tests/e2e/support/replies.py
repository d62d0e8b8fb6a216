"""For tests that keep a connection, and read its reply later."""

import http.client

from support.client import Reply


def reply_to(connection):
    """Works even if the request could not be sent whole."""
    with http.client.HTTPResponse(connection.sock) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())
