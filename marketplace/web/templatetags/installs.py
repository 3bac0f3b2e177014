from django import template

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.installs import queries
from marketplace.installs.models import Install
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation
from marketplace.runs import equipping, paying

register = template.Library()


@register.simple_tag(takes_context=True)
def installs_of(context: template.Context, listing: Listing) -> list[Install]:
    user = context["user"]
    if not user.is_authenticated:
        return []
    installs = queries.used_by(user).filter(listing=listing).select_related(None)  # most readers have none
    return list(installs)


@register.filter
def organisations_of(user: User) -> list[Organisation]:
    return list(organisations.joined_by(user))


register.filter("paying_organisation", paying.organisation_of)


@register.filter
def must_ask_for_skills(version: Version, user: User) -> bool:
    return equipping.must_ask_for_skills(user, version)
