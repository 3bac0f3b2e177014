"""The content security policy. No page runs an inline script, evaluates text, or loads anything from elsewhere."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

HEADER = "Content-Security-Policy"

# There is no form-action: browsers apply it to redirects too, and a top-up goes on to an address of Stripe's choosing.
_STRICT = {
    "default-src": "'self'",
    "script-src": "'self'",
    "style-src": "'self'",
    "style-src-attr": "'unsafe-inline'",  # the widths of meters and bars
    "img-src": "'self' data:",
    "object-src": "'none'",
    "frame-src": "'none'",
    "frame-ancestors": "'none'",
    "base-uri": "'none'",
}

View = Callable[[HttpRequest], HttpResponse]


def apply(view: View) -> View:
    def guarded(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.headers.setdefault(HEADER, _policy({}))
        return response

    return guarded


def with_own_styles(response: HttpResponse) -> HttpResponse:
    """For a page with Mermaid or CodeMirror, which write style sheets as they go."""
    response[HEADER] = _policy({"style-src": "'self' 'unsafe-inline'"})
    return response


def with_frame(response: HttpResponse, url: str | None) -> HttpResponse:
    """A frame's own policy cannot stop it from navigating elsewhere, but its parent's can."""
    response[HEADER] = _policy({"frame-src": url or "'none'"})
    return response


def _policy(changes: dict[str, str]) -> str:
    return "; ".join(f"{name} {sources}" for name, sources in (_STRICT | changes).items())
