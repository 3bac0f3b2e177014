"""In production, TLS ends at a proxy, which may pass on neither the scheme nor the host."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

View = Callable[[HttpRequest], HttpResponse]


def behind_the_proxy(view: View) -> View:
    """A request is taken to have come to the public address, unless the proxy says that it came over http."""
    if not settings.SECURE_SSL_REDIRECT:
        raise MiddlewareNotUsed

    def completed(request: HttpRequest) -> HttpResponse:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        if split_domain_port(request.META.get("HTTP_HOST", ""))[0] in _LOOPBACK:
            request.META["HTTP_HOST"] = urlsplit(settings.PUBLIC_URL).netloc
        return view(request)

    return completed
