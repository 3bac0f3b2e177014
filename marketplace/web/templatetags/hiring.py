from django import template

from marketplace.catalog import permissions
from marketplace.runs import wages

register = template.Library()
register.filter("payments", permissions.payments_by)
register.filter("take_home", wages.take_home_micros)
