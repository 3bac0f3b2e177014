"""Starting, saving and deleting drafts."""

from importlib import resources

from django.db import transaction
from django.utils import timezone

from agents_runtime.core.text import printable, well_formed
from agents_runtime.language import document
from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.refusals import Conflict, Forbidden, Refusal
from marketplace.studio.models import Draft
from marketplace.studio.reading import read

MAX_DRAFTS = 200
MAX_TEXT_BYTES = 2 * document.MAX_BYTES  # so that a team that is too large is kept while its writer shortens it
SET_ASIDE = "This text was set aside when two tabs had changed the same draft."


class Clash(Conflict):
    """The draft has changed since the revision that the request began from."""

    def __init__(self, stored: Draft) -> None:
        super().__init__("This draft was changed in another tab or window.", field="revision")
        self.stored = stored


@transaction.atomic
def create(
    *,
    owner: User,
    text: str,
    note: str = "",
    listing: Listing | None = None,
    forked_from: Version | None = None,
    royalty_owed_bps: int = 0,
) -> Draft:
    draft = Draft(
        owner=owner, note=printable(note), listing=listing, forked_from=forked_from, royalty_owed_bps=royalty_owed_bps
    )
    _write(draft, text)
    lock_drafts_of(owner)
    if owner.drafts.count() >= MAX_DRAFTS:
        raise Conflict(f"You have {MAX_DRAFTS} drafts. Delete one in the studio.")
    draft.save(force_insert=True)
    return draft


@transaction.atomic
def start(*, owner: User) -> Draft:
    """From the starter, under a name that none of the owner's teams has. An untouched one is reopened."""
    lock_drafts_of(owner)
    starter = resources.files(__package__).joinpath("starter.yaml").read_text(encoding="utf-8")
    taken = set(owner.listings.values_list("name", flat=True))
    names = ["my-team", *(f"my-team-{number}" for number in range(2, len(taken) + 2))]
    text = starter.replace("my-team", next(name for name in names if name not in taken))
    return owner.drafts.filter(text=text, note="", listing=None).first() or create(owner=owner, text=text)


@transaction.atomic
def edit(*, owner: User, listing: Listing) -> Draft:
    """The owner's draft of this team. One that holds no work of its own moves on to the newest version."""
    if listing.is_scratch or not catalog.edited_by(owner).filter(pk=listing.pk).exists():
        raise Forbidden("That team is not yours to edit.")
    lock_drafts_of(owner)
    newest = listing.versions.latest("number")
    draft = owner.drafts.select_for_update().filter(listing=listing).exclude(note=SET_ASIDE).order_by("saved_at").last()
    if draft is None:
        return create(owner=owner, text=newest.template, listing=listing, forked_from=listing.forked_from)
    if listing.versions.filter(template=draft.text).exists():
        return save(draft=draft, text=newest.template, revision=draft.revision)
    return draft


@transaction.atomic
def save(*, draft: Draft, text: str, revision: int) -> Draft:
    """Raises Clash unless `revision` is the stored one. Sending the stored text again changes nothing."""
    stored = locked(draft)
    if stored.text == text:
        return stored
    if stored.revision != revision:
        raise Clash(stored)
    _write(stored, text)
    stored.revision += 1
    stored.save()
    return stored


@transaction.atomic
def set_aside(*, draft: Draft, text: str) -> Draft:
    """Keeps the side of a clash that was not chosen, as a draft of its own."""
    lock_drafts_of(draft.owner)
    twins = draft.owner.drafts.filter(note=SET_ASIDE, listing=draft.listing, forked_from=draft.forked_from)
    return twins.filter(text=_storable(text)).exclude(pk=draft.pk).first() or create(
        owner=draft.owner,
        text=text,
        note=SET_ASIDE,
        listing=draft.listing,
        forked_from=draft.forked_from,
        royalty_owed_bps=draft.royalty_owed_bps,
    )


@transaction.atomic
def delete(*, draft: Draft) -> None:
    """Its test runs stay, with their receipts. A text that was readied for one and never launched goes with it."""
    lock_drafts_of(draft.owner)
    scratch = Listing.objects.filter(pk__in=Draft.objects.filter(pk=draft.pk).values("scratch")).first()
    draft.delete()
    if scratch:
        scratch.versions.filter(runs=None, installs=None).delete()
        if not scratch.versions.exists():
            scratch.delete()


def locked(draft: Draft) -> Draft:
    if stored := Draft.objects.select_for_update().filter(pk=draft.pk).first():
        return stored
    raise Conflict("This draft has been deleted.")


def lock_drafts_of(owner: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def _write(draft: Draft, text: str) -> None:
    draft.text, draft.saved_at = _storable(text), timezone.now()
    reading = read(draft.text)
    draft.title, draft.is_valid = reading.title, reading.team is not None


def _storable(text: str) -> str:
    text = well_formed(text)
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise Refusal(f"A draft holds at most {MAX_TEXT_BYTES // 1024} KiB. Make it smaller.", field="text")
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise Refusal(f"Line {line} holds a NUL character. Remove it.", field="text")
    return text
