"""Starts a draft from uploaded files."""

from collections.abc import Iterable

from django.db import transaction

from agents_runtime.importers import import_team, sources
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.studio import drafts
from marketplace.studio.models import Draft


def import_draft(*, owner: User, uploads: Iterable[tuple[str, bytes]]) -> Draft:
    """The same files sent twice lead to one draft, unless it has been edited since. The files are not kept."""
    with refusals.about("files"):
        imported = import_team(sources.from_uploads(uploads))
    note = "\n".join(imported.notes)
    with transaction.atomic():
        drafts.lock_drafts_of(owner)
        untouched = owner.drafts.filter(revision=1, text=imported.template, note=note, listing=None, forked_from=None)
        return untouched.first() or drafts.create(owner=owner, text=imported.template, note=note)
