from django import template

register = template.Library()


@register.filter
def duration(seconds: int) -> str:
    """In the one unit that suits it."""
    if seconds < 90:
        return f"{seconds} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{round(seconds / 3600)} h"
