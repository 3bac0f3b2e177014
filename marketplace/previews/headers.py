"""Which headers pass between a browser and a delivered server, and how they are changed on the way."""

from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from marketplace.previews.visits import HTML, Headers, Problem, Visit

_FOR_ONE_HOP = ("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect", "content-length")
_FROM_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "proxy-")
# Any other could loosen the confinement, clear the site's data, or instruct a proxy in front of the store.
_ANSWERED = (
    *("content-type", "content-disposition", "content-encoding", "content-language", "content-range"),
    *("accept-ranges", "allow", "etag", "last-modified", "retry-after", "www-authenticate"),
)
_COOKIE_ATTRIBUTES = ("expires", "max-age", "path", "httponly")
_ITS_OWN_LOOPBACK = ("127.0.0.1", "localhost", "0.0.0.0")


def to_server(visit: Visit, body_bytes: int) -> Iterator[tuple[str, str]]:
    for name, value in visit.headers:
        if name not in _FOR_ONE_HOP and not name.startswith(_FROM_PROXIES):
            yield name, value
    yield "connection", "close"
    if body_bytes or visit.method not in ("GET", "HEAD"):
        yield "content-length", str(body_bytes)


def to_browser(visit: Visit, headers: Headers) -> Iterator[tuple[str, str]]:
    for name, value in headers:
        if name == "set-cookie":
            yield name, _confined_cookie(value, visit.origin)
        elif name == "location":
            yield name, _confined_location(value, visit)
        elif name in _ANSWERED:
            yield name, value
    if "content-type" not in dict(headers):
        yield "content-type", HTML  # a browser would have guessed, but for nosniff


def _confined_cookie(cookie: str, origin: str) -> str:
    """Without Domain it is this preview's alone. The frame is cross-site, where only such a cookie is sent back."""
    pair, *attributes = (part.strip() for part in cookie.split(";"))
    kept = [each for each in attributes if each.partition("=")[0].strip().lower() in _COOKIE_ATTRIBUTES]
    can_be_secure = origin.startswith("https:") or (urlsplit(origin).hostname or "").endswith(".localhost")
    return "; ".join([pair, *kept, *(("SameSite=None", "Secure", "Partitioned") if can_be_secure else ())])


def _confined_location(location: str, visit: Visit) -> str:
    """Always rebuilt on our origin, so that it does not matter if a browser would read the address differently."""
    try:
        target = urlsplit(urljoin(f"{visit.origin}{visit.raw_path}{visit.query}", location))
    except ValueError:
        target = urlsplit("")
    if target.hostname not in (urlsplit(visit.origin).hostname, *_ITS_OWN_LOOPBACK):
        raise Problem(502, "A preview has no network", f"The server redirected to {location[:200]}.")
    return visit.origin + target._replace(scheme="", netloc="", path=target.path or "/").geturl()
