from django import template

from marketplace.runs import queries
from marketplace.runs.models import Run
from marketplace.web.conversations import is_json_lines

register = template.Library()


@register.filter
def has_json_lines(run: Run) -> bool:
    """Only once it has ended: before that, listing its files means reading its whole journal."""
    return run.ended_at is not None and any(map(is_json_lines, queries.files(run)))
