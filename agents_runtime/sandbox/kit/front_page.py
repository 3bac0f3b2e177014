"""Starts the server in the first argument, and says how it answers "/". Exits 1 if that shows a fault."""

import http.client
import sys
import tempfile

from .browser import Failed, site
from .browser.processes import last_words

PATIENCE_S = 30
REFUSALS = (401, 403, 404, 405)  # an API may have nothing there


def main() -> None:
    with tempfile.TemporaryFile() as log:
        try:
            with site.of_server(sys.argv[1], log, PATIENCE_S) as origin:
                connection = http.client.HTTPConnection(origin.removeprefix("http://"), timeout=PATIENCE_S)
                connection.request("GET", "/")
                status = connection.getresponse().status
        except (Failed, OSError, http.client.HTTPException) as error:
            sys.exit(f"{error}\n{last_words(log)}")
        if status >= 400 and status not in REFUSALS:
            sys.exit(f"It answers / with status {status}.\n{last_words(log)}")
        print(f"It answers / with status {status}{', so it has no page to open' if status in REFUSALS else ''}.")
