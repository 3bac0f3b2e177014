"""Facts about HTTP that are needed without loading the client."""

import re

TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")  # a method, or a header's name
READING_METHODS = ("GET", "HEAD")
SET_BY_THE_CLIENT = {
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",  # or a request, and its secret, could go to another site at the same address
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}
