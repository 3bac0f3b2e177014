from django import template

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.installs import queries
from marketplace.installs.models import Install
from marketplace.runs import equipping

register = template.Library()


@register.simple_tag(takes_context=True)
def installs_of(context: template.Context, listing: Listing) -> list[Install]:
    user = context["user"]
    return list(queries.used_by(user).filter(listing=listing)) if user.is_authenticated else []


@register.filter
def must_ask_for_skills(version: Version, user: User) -> bool:
    return equipping.must_ask_for_skills(user, version)
