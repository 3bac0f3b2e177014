from django import template

register = template.Library()
register.filter("pairs", lambda mapping: mapping.items())  # `.items` would find a key of that name first
