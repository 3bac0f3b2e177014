"""What search engines are told."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sitemaps import Sitemap, views
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from marketplace import links
from marketplace.catalog import queries as catalog

MAX_LISTINGS, MAX_CREATORS = 40_000, 9_000  # a sitemap may have 50,000 addresses

# Searches and filters have no end of addresses; the rest is for one person, or for whoever was given the link.
_NOT_FOR_CRAWLERS = ("/teams?", "/suggest", "/accounts/", "/api/", "/runs", "/shared/", "/measured/")

Entry = tuple[str, str | None, datetime | None]  # a route's name, its argument, and when the page last changed


class _Pages(Sitemap):  # type: ignore[type-arg]
    def location(self, item: Entry) -> str:
        return reverse(item[0], args=item[1:2] if item[1] else ())

    def lastmod(self, item: Entry) -> datetime | None:
        return item[2]

    def get_protocol(self, protocol: str | None = None) -> str:
        return urlsplit(settings.PUBLIC_URL).scheme or super().get_protocol(protocol)

    def get_domain(self, site: Any = None) -> str:
        return urlsplit(settings.PUBLIC_URL).netloc or super().get_domain(site)

    def items(self) -> Sequence[Entry]:
        listings = catalog.in_the_store().order_by("-install_count", "pk").values_list("slug", "offered_at")
        creators = catalog.in_the_store().filter(owner__profile__isnull=False).values_list("owner__profile__handle")
        latest = creators.annotate(latest=Max("offered_at")).order_by("-latest")
        return [
            ("home", None, None),
            ("browse", None, None),
            ("leaderboards", None, None),
            *(("listing", slug, changed) for slug, changed in listings[:MAX_LISTINGS]),
            *(("profile", handle, changed) for handle, changed in latest[:MAX_CREATORS]),
        ]


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    return views.sitemap(request, {"pages": _Pages()})


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    origin = links.origin_of(request)
    lines = ["User-agent: *", *(f"Disallow: {each}" for each in _NOT_FOR_CRAWLERS)]
    return HttpResponse("\n".join([*lines, f"Sitemap: {origin}{reverse('sitemap')}", ""]), content_type="text/plain")


routes = [path("sitemap.xml", sitemap, name="sitemap"), path("robots.txt", robots, name="robots")]
