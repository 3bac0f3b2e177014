"""A launch by a team's name alone, for callers that have no form to fill in."""

from typing import Any

from agents_runtime.core.text import printable
from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from marketplace.accounts.models import User
from marketplace.catalog.queries import latest_version
from marketplace.installs import queries
from marketplace.installs.models import Install
from marketplace.organisations.models import Organisation
from marketplace.refusals import Refusal
from marketplace.runs import equipping, services
from marketplace.runs.models import Run


def launch(*, user: User, slug: str, terms: Terms, organisation: Organisation | None = None, **order: Any) -> Run:
    order = as_installed(user=user, slug=slug, terms=terms, organisation=organisation, **order)
    return services.launch(user=user, organisation=organisation, **order)


def as_installed(
    *, user: User, slug: str, terms: Terms, organisation: Organisation | None, **order: Any
) -> dict[str, Any]:
    """The order with its `version`. An install of whoever pays sets that, and fills in what the terms omit.

    That includes the price, so a team that has been repriced is refused until somebody agrees to it.
    """
    install = queries.find(user=user, slug=printable(slug), organisation=organisation)
    if install:
        order.setdefault("price", install.price)
        grants = terms.grants if "grants" in terms.model_fields_set else _saved_grants(user, install)
        terms = terms.model_copy(update={"inputs": install.inputs | terms.inputs, "grants": grants})
    version = install.version if install else latest_version(user=user, slug=slug)
    return {"version": version, "terms": terms, **order}


def _saved_grants(user: User, install: Install) -> Grants:
    """An organisation's owners chose its grants, and cannot give away what is a member's own."""
    if install.organisation and (own := equipping.belongings_opened_by(user, install.grants)):
        raise Refusal(
            f"This install grants {', '.join(own)}, which would reach your own skills, teams or secrets. "
            "Only you can allow that: send `grants` with the launch.",
            field="grants",
        )
    return install.grants
