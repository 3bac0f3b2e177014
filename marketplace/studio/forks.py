"""A draft that starts from somebody's version, and remembers it."""

from django.db import transaction

from agents_runtime.template.drafting import under_each_name
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.catalog import lineage
from marketplace.catalog.models import Version
from marketplace.pricing import proceeds
from marketplace.studio import drafts
from marketplace.studio.models import Draft


@transaction.atomic
def fork(*, user: User, version: Version, royalty_seen_bps: int | None = None) -> Draft:
    """Under a name that none of the user's teams has. A fork that they have not yet touched is reopened."""
    if why := lineage.why_not_forkable(user, version):
        raise refusals.Forbidden(why)
    owed = proceeds.royalty_asked(user, version)
    if royalty_seen_bps not in (None, owed):
        raise refusals.Conflict(f"The royalty that this team asks is now {owed / 100:g}%. Look at it, and fork again.")
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # so a form that is sent twice makes one draft
    taken = set(user.listings.values_list("name", flat=True))
    with refusals.about(None):
        text = next(text for name, text in under_each_name(version.team) if name not in taken)
    untouched = user.drafts.filter(text=text, forked_from=version, royalty_owed_bps=owed, listing=None).first()
    return untouched or drafts.create(
        owner=user, text=text, note=_note(user, version), forked_from=version, royalty_owed_bps=owed
    )


def _note(user: User, version: Version) -> str:
    lines = [f"Forked from {version.team.label}, version {version.number}. The store credits it on your team's pages."]
    if origin := lineage.share_alike(user, version):
        lines.append(f"To share it, keep `licence: {origin.team.licence}` and leave its prompts open.")
    return "\n".join(lines)
