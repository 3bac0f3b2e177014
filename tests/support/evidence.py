"""Listings on offer, and the rows that ended runs leave, without the wait of running anything."""

from datetime import timedelta

from django.utils import timezone

from agents_runtime.core.outcome import StopReason
from marketplace.catalog.models import Version
from marketplace.runs.models import Run
from tests.support.listings import published

TEAM = """
format: 1
name: {name}
summary: Writes a haiku.
roles:
  poet: {{instructions: Count the syllables twice.}}
steps:
  - {{id: write, role: poet, ask: "Seventeen syllables on {{{{ goal }}}}"}}
"""


def team(more="", name="haiku"):
    return TEAM.format(name=name) + more


def offered(owner, template=None, *, visibility="public"):
    version = published(owner, template or team(), visibility)
    return Version.objects.get(pk=version.pk)


def ended(user, version, micros=1_000, reason="completed", *, seconds=10, at=None, **more):
    at = at or timezone.now()
    fields = {"goal": "a goal", "status": StopReason(reason).status, "stop_reason": reason} | more
    times = {"created_at": at, "ended_at": at + timedelta(seconds=seconds)}
    money = {"wallet": user.wallet, "cap_micros": micros + 1, "spent_micros": micros}
    return Run.objects.create(owner=user, version=version, **fields, **times, **money)
