from django import template
from django.http import HttpRequest
from django.utils.encoding import iri_to_uri

from marketplace import links

register = template.Library()


@register.filter
def canonical(request: HttpRequest) -> str:
    """This page at the store's own address, without its query."""
    return links.absolute(request, iri_to_uri(request.path))
