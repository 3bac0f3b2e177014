from marketplace.ledger import services as ledger
from marketplace.organisations import services


def organisation(owner, *members, micros=0, limit_micros=None):
    made = services.create(user=owner, name="Acme")
    for user in members:
        made.memberships.create(user=user, role="member", monthly_limit_micros=limit_micros)
    ledger.grant_demo_credit(wallet=ledger.wallet_of(made.party), amount_micros=micros, reference=f"grant:{made.pk}")
    return made
