"""Bounties, and entries in them."""

from django.utils import timezone

from agents_runtime.verify.acceptance import Acceptance
from marketplace.bounties import closing, entering, posting
from marketplace.catalog.services import save_private_team
from tests.support.deals import TEAM, ended

CHECKS = Acceptance(rows=[{"run": "python main.py", "expect": "42"}])
FILES = {"main.py": b"print(42)\n"}


def post(user, reward_micros=500_000, **more):
    job = {"title": "The answer", "goal": "Print the answer.", "checks": CHECKS, "hours": 24, "now": timezone.now()}
    return posting.post(user=user, reward_micros=reward_micros, **job | more)


def team_of(user, template=TEAM):
    return save_private_team(owner=user, template=template).listing


def enter(user, bounty, stake_micros=0, *, listing=None, **more):
    terms = {"cap_micros": 100_000, "now": timezone.now(), "stake_micros": stake_micros} | more
    return entering.enter(user=user, bounty=bounty, listing=listing or team_of(user), **terms)


def won(bounty, user, files=FILES):
    entry = enter(user, bounty)
    ended(entry.run, files=files)
    closing.decide(bounty=bounty, now=timezone.now())
    return entry
