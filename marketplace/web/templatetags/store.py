from django import template

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.catalog.queries import is_insider
from marketplace.runs import paying
from marketplace.runs.models import Run
from marketplace.web.viewing import Viewing

register = template.Library()
register.filter("usd", format_usd)
register.filter("printable", printable)


@register.simple_tag(takes_context=True)
def run_url(context: template.Context, name: str, *arguments: object) -> str:
    """A page of this run, at its shared address if that is how the reader came."""
    return Viewing(context["run"], bool(context.get("shared")), context.get("replayed")).url(name, *arguments)


@register.filter
def usd_in_column(micros: int) -> str:
    """With all six decimals, so that the points line up."""
    dollars, _, decimals = format_usd(micros).partition(".")
    return f"{dollars}.{decimals:0<6}"


@register.filter
def signed_usd(micros: int | None) -> str:
    if not micros:
        return ""
    return f"+{format_usd(micros)}" if micros > 0 else f"\N{MINUS SIGN}{format_usd(-micros)}"


@register.filter
def wallet_in_words(run: Run) -> str:
    organisation = paying.organisation_of(run)
    return f"the wallet of {organisation}" if organisation else "your wallet"


@register.filter
def known_to(listing: Listing, user: User) -> str:
    """A team that has gone private may since have a title that its past buyers should not read."""
    return listing.title if listing.offered_id or is_insider(user, listing) else listing.name


@register.filter
def in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
