"""Links that leave the store: in mail, in files, and for people to pass on."""

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host


def origin_of(request: HttpRequest) -> str:
    """The store's public address if it has one, since a proxy may pass on neither the host nor the scheme."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def absolute(request: HttpRequest, path: str) -> str:
    return origin_of(request) + path


def is_our_page(origin: str, host: str) -> bool:
    """From the Origin and Host headers of a request."""
    is_our_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return origin in settings.CSRF_TRUSTED_ORIGINS or (is_our_host and origin in (f"http://{host}", f"https://{host}"))
