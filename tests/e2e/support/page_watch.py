"""Notes whatever a tab does that a well-behaved page would not."""

import re
from urllib.parse import urlsplit

# Chromium logs this by itself, however well the page handles the refusal.
REFUSAL = re.compile(r"Failed to load resource: the server responded with a status of 4\d\d")


class PageWatch:
    def __init__(self, page, base_map_origin):
        self.faults = []
        self._base_map = f"{base_map_origin}/"
        self._service = None
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note_message)
        page.on("dialog", self._note_dialog)
        page.on("request", self._note_request)

    def _note_message(self, message):
        about_base_map = message.location.get("url", "").startswith(self._base_map)
        if message.type != "verbose" and not about_base_map and not REFUSAL.match(message.text):
            self.faults.append(f"the console says: {message.text} at {message.location}")

    def _note_dialog(self, dialog):
        self.faults.append(f"a dialog opened: {dialog.message}")
        dialog.dismiss()

    def _note_request(self, request):
        if self._service is None:
            self._service = f"http://127.0.0.1:{urlsplit(request.url).port}/"
        if not request.url.startswith((self._service, self._base_map, "data:", "blob:")):
            self.faults.append(f"the page asked for {request.url}")
