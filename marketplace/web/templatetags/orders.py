from django import template

from marketplace.runs import waiting

register = template.Library()
register.simple_tag(waiting.open_question)
register.filter("pairs", lambda mapping: mapping.items())  # `.items` would find a key of that name first
