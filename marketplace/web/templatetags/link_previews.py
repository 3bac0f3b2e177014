from django import template
from django.conf import settings
from django.http import HttpRequest

register = template.Library()


@register.filter
def canonical(request: HttpRequest) -> str:
    """This page at the store's own address, without its query."""
    return settings.PUBLIC_URL + request.path if settings.PUBLIC_URL else request.build_absolute_uri(request.path)
