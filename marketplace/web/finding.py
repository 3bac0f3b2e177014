"""The team that an address names, or a 404."""

from django.http import Http404, HttpRequest

from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.web.context import visitor


def version_for(request: HttpRequest, slug: str) -> Version:
    try:
        return catalog.latest_version(user=visitor(request), slug=slug)
    except Version.DoesNotExist as error:
        raise Http404 from error
