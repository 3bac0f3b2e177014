"""For tests that open every route and look for words which must not be there."""

import io
import re
import zipfile
import zlib
from contextlib import suppress

from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def text_of(response):
    content = response.getvalue()
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
        members |= {name: zlib.decompress(each) for name, each in members.items() if ".git/objects/" in name}
        content = b"".join(name.encode() + each for name, each in members.items())
    return content.decode(errors="replace")


def addresses_of(known):
    """Every route in the URL table but allauth's. An argument that is not known is given as 1."""
    ours = (route for route in routes() if not route.startswith("accounts/"))
    return {"/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda name: str(known.get(name[1], 1)), route) for route in ours}
