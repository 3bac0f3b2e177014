"""The people and teams that every episode starts with."""

from django.utils import timezone

from marketplace.accounts.services import find_or_create_user
from marketplace.catalog.models import Listing
from marketplace.organisations import services as organisations
from marketplace.runs import own_keys
from marketplace.tariffs import services as tariffs
from marketplace.vault import model_keys
from tests.support.listings import published
from tests.support.money.model import Team
from tests.support.operators import made_operator
from tests.support.teams import team

PRICES = [
    ("per_run", 2_000_003, 0),
    ("one_time", 3_333_333, 0),
    ("per_success", 4_000_001, 0),
    ("guaranteed", 3_000_000, 999_999),
    ("free", 0, 0),
    ("per_run", 2_500_007, 0),  # a fork of the first
]
ROYALTY_BPS = 1_234


class Cast:
    """Three people who buy, sell and enter bounties; the first one's organisation; and an operator."""

    def __init__(self):
        *self.people, operator = (_person(name) for name in ("ann", "bob", "cat", "operator"))
        self.operator = made_operator(operator)
        self.organisation = organisations.create(user=self.people[0], name="Ann's firm")
        tariffs.take_own_keys(name="scripted", takes=True)
        self.provider = own_keys.providers(operator)[0].url
        model_keys.save(owner=self.people[1], url=self.provider, key="a-made-up-model-key", now=timezone.now())
        self._teams = []
        for number, price in enumerate(PRICES):
            owner = self.people[number % 3]
            version = published(owner, team("- {id: one, role: writer, ask: hi, writes: main.py}", f"team-{number}"))
            fields = dict(zip(("pricing", "price_micros", "cover_micros"), price, strict=True))
            royalty = None
            if number == len(PRICES) - 1:
                fields |= {"forked_from": self._teams[0][0], "royalty_owed_bps": ROYALTY_BPS}
                royalty = self.people[0].party_id, ROYALTY_BPS
            Listing.objects.filter(pk=version.listing_id).update(**fields)
            self._teams.append((version.pk, owner, price, royalty))

    def teams(self):
        return [Team(*fields) for fields in self._teams]


def _person(name):
    user = find_or_create_user(email=f"{name}@example.com")
    user.emailaddress_set.update(verified=True)
    return user
