from django.db import transaction

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.refusals import Conflict
from marketplace.studio.models import Draft

MAX_DRAFTS = 200


@transaction.atomic
def create(
    *, owner: User, text: str, note: str = "", listing: Listing | None = None, forked_from: Version | None = None
) -> Draft:
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    if owner.drafts.count() >= MAX_DRAFTS:
        raise Conflict(f"You have {MAX_DRAFTS} drafts. Delete one in the studio.")
    return owner.drafts.create(text=text, note=note, listing=listing, forked_from=forked_from)
