from typing import Any

from django import template

from marketplace.catalog.models import Version
from marketplace.runs import own_keys
from marketplace.runs.deals import Quote

register = template.Library()


@register.simple_tag(takes_context=True)
def own_key_choice(context: template.Context, version: Version, quote: Quote) -> dict[str, Any]:
    providers, team = own_keys.providers(context["user"]), version.team
    return {
        "is_offered": bool(providers),
        "holds_only_the_fee": own_keys.holds_only_the_fee(team),
        "urls": [each.url for each in providers if each.key],
        "why_not": own_keys.why_not(team, is_closed=team.prompts == "closed", is_withheld=quote.price.needs_checks),
    }
