from django import template
from django.urls import reverse

from marketplace.accounts.models import User
from marketplace.organisations.queries import owned_by
from marketplace.payments.models import TopUp

register = template.Library()

_TONES: dict[str, str] = {
    TopUp.State.PAID: "good",
    TopUp.State.PENDING: "warn",
    TopUp.State.MISMATCHED: "warn",
    TopUp.State.FAILED: "bad",
}


@register.simple_tag(takes_context=True)
def purse_url(context: template.Context, name: str) -> str:
    return str(context["purse"].url(name))


@register.simple_tag
def wallet_url(user: User, party_id: int) -> str:
    """Empty if they cannot add credit to that party's wallet."""
    if party_id == user.party_id:
        return reverse("wallet")
    organisation = owned_by(user).filter(party=party_id).first()
    return reverse("organisation-wallet", args=[organisation.pk]) if organisation else ""


@register.filter
def tone(top_up: TopUp) -> str:
    return _TONES.get(top_up.state, "")
