from django import template

from marketplace.runs import buying

register = template.Library()
register.filter("offer", buying.offer)


@register.filter
def shows_work(tab: str) -> bool:
    """Such a tab of a withheld run would be empty, so it says why instead."""
    return tab in ("files", "file", "documents", "document", "conversations", "conversations-in", "try")
