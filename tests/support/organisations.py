from marketplace.ledger import services as ledger
from marketplace.organisations import invitations, services


def organisation(owner, *members, name="Acme", micros=0, limit_micros=None):
    made = services.create(user=owner, name=name)
    terms = {"role": "member", "monthly_limit_micros": limit_micros}
    for user in members:
        invitation = invitations.invite(by=owner, organisation=made, address=user.email, **terms)
        invitations.accept(user=user, invitation=invitation)
    ledger.grant_demo_credit(wallet=ledger.wallet_of(made.party), amount_micros=micros, reference=f"grant:{made.pk}")
    return made
