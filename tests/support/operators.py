from marketplace.moderation import roles
from marketplace.moderation.models import Action

POET = """format: 1
name: poet
title: Poet
roles:
  poet: {instructions: You write verse.}
steps:
  - {id: poem, role: poet, ask: "{{ goal }}"}
"""


def made_operator(user):
    roles.admit(user=user, as_operator=True)
    return user


def logged():
    """What operators have done in the console, oldest first."""
    lines = Action.objects.exclude(operator=None).order_by("pk")
    return list(lines.values_list("kind", "subject", "reason", "before", "after"))
