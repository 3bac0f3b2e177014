from django import template

from marketplace.catalog.models import Listing
from marketplace.studio.models import Draft

register = template.Library()


@register.filter
def draft_tested_in(scratch: Listing) -> Draft | None:
    return Draft.objects.filter(scratch=scratch).only("pk").first()
