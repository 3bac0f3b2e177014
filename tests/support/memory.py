"""A small team that learns, and a way to use the store's memory from a test's own transaction."""

import json

from asgiref.sync import sync_to_async

from marketplace import database
from tests.support.teams import schema_of

LESSON = "Scripted lesson: water ferns before noon."

GARDENER = """
format: 1
name: gardener
title: Scripted gardener
memory: {reflects: gardener}
roles:
  gardener: {instructions: You tend plants.}
steps:
  - {id: known, recall: "{{ goal }}", kinds: [lesson]}
  - {id: advice, role: gardener, ask: "Known: {{ known | pluck('text') | bullets }} Asked: {{ goal }}"}
  - {id: noted, remember: "I advised: {{ advice }}", as: episode}
"""


def gardener_reply(request):
    return json.dumps({"lessons": [LESSON]}) if schema_of(request) else "Scripted <b>advice</b>."


def on_this_thread(monkeypatch):
    """Under `async_to_sync`, the store's database work then sees what the test has not committed."""
    monkeypatch.setattr(database, "call", lambda function, *given, **named: sync_to_async(function)(*given, **named))
