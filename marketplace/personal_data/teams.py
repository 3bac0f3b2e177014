"""Erasing the teams of a person or an organisation that has gone."""

import secrets
from collections.abc import Collection

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.expressions import Combinable

from agents_runtime.template import parse_team
from marketplace.accounts.models import User
from marketplace.catalog import shelf
from marketplace.catalog.models import Listing, Pricing, Version
from marketplace.catalog.services import add_version
from marketplace.studio.models import Draft

_STAND_IN = """\
format: 1
name: deleted
title: A deleted team
roles: {nobody: {instructions: Deleted.}}
steps: [{id: deleted, text: Deleted.}]
"""


def lock(listing_ids: Collection[int]) -> None:
    """All at once and in order of id, since two people who leave together may each have installed the other's team."""
    listings = Listing.objects.filter(pk__in=listing_ids)
    list(listings.order_by("pk").select_for_update(no_key=True).values("pk"))


def erase(listings: QuerySet[Listing]) -> None:
    """A version stays only while somebody's run, install, review or fork needs it."""
    for listing in listings.order_by("-pk"):  # a fork before what it was forked from
        shelf.refresh(listing)
        listing.versions.filter(*_unneeded()).delete()
        Draft.objects.filter(listing=listing).update(listing=None)
        Listing.objects.filter(pk=listing.pk).update(pricing=Pricing.FREE, price_micros=0, cover_micros=0)
        if listing.versions.exists():
            shelf.refresh(listing)
        else:
            listing.reports.all().delete()
            listing.sales.update(listing=None)  # a bounty is won in a run of the creator's own
            listing.delete()


def stand_in(user: User) -> Version:
    """A run must have a version. This one takes the place of those whose text is to go."""
    name = f"deleted-{secrets.token_hex(8)}"
    listing = user.listings.create(slug=name, name=name, visibility=Listing.Visibility.PRIVATE, is_scratch=True)
    return add_version(listing, parse_team(_STAND_IN))


def _unneeded() -> list[Combinable]:
    return [
        ~Exists(relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")}))
        for relation in Version._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.PROTECT
    ]
