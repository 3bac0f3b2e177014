from django import template

from marketplace.catalog.models import Listing
from marketplace.pricing.prices import Price
from marketplace.runs import bills, deals

register = template.Library()
register.filter("launch_price", deals.price_of)
register.filter("with_work", Price.with_work)
register.filter("bill", bills.as_settled)
register.filter("bought_afterwards", bills.bought_afterwards)
register.filter("why_no_fee", bills.why_no_fee)


@register.filter
def listed_price(listing: Listing) -> Price:
    return Price.of(listing)


@register.filter
def percent(bps: int) -> str:
    return f"{bps / 100:g}%"
