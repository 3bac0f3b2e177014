"""Lists of teams for a buyer: searched, filtered and sorted. Each starts from `queries.visible_to`."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args

from django.contrib.postgres.aggregates import ArrayAgg, StringAgg
from django.db import models
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.expressions import Combinable, RawSQL
from django.db.models.functions import Lower, StrIndex
from django.db.models.lookups import GreaterThan

from agents_runtime.core.text import printable
from agents_runtime.template.presentation import Category
from marketplace.accounts.models import User
from marketplace.catalog import queries
from marketplace.catalog.models import Listing, Pricing
from marketplace.ledger.models import Account, Currency
from marketplace.search.queries import find
from marketplace.search.scope import Scope

CATEGORIES: tuple[str, ...] = get_args(Category)
MAX_SUGGESTIONS, SUGGESTED_FROM_FIRST = 6, 200
MAX_TAGS, TAGS_FROM_FIRST = 12, 200
MAX_LITERAL_WORDS = 10


class Sort(models.TextChoices):
    BEST = "", "Best match"
    INSTALLS = "installs", "Most installed"
    RATING = "rating", "Top rated"
    SCORE = "score", "Best score"
    COST = "cost", "Lowest cost"
    NEW = "new", "Newest"


# As if each had three more ratings of three stars, so that one of five stars does not beat a hundred of four.
_STANDING = (F("rating_total") + 9) * 1_000 / (F("rating_count") + 3)
_POPULAR = (F("install_count").desc(), _STANDING.desc(), F("pk"))
# What a first run that succeeds typically costs its buyer.
_COST = Case(
    When(pricing=Pricing.GUARANTEED, then="price_micros"), default=F("typical_cost_micros") + F("price_micros")
)
_ORDERS: dict[str, tuple[Combinable, ...]] = {
    Sort.BEST: _POPULAR,
    Sort.INSTALLS: _POPULAR,
    Sort.RATING: (models.ExpressionWrapper(Q(rating_count=0), models.BooleanField()), _STANDING.desc(), F("pk")),
    Sort.COST: (_COST.asc(nulls_last=True), F("pk")),
    Sort.NEW: (F("offered_at").desc(nulls_last=True), F("pk").desc()),
}


@dataclass(frozen=True, kw_only=True)
class Wanted:
    words: str = ""
    category: str = ""
    tags: Sequence[str] = ()
    max_cost_micros: int | None = None
    min_stars: int | None = None
    without: Sequence[str] = ()  # each a `permissions.Kind`
    sort: str = Sort.BEST
    by_score: Sequence[int] = ()  # for Sort.SCORE: the ids of the listings that have one, the best first


@dataclass(frozen=True)
class Results:
    ids: list[int]  # in order; `cards` turns a page of them into listings
    total: int
    categories: dict[str, int]  # how many each would show
    tags: list[str]  # the commonest among the first results
    corrected: dict[str, str]


def browse(*, user: User | None, wanted: Wanted, most: int = TAGS_FROM_FIRST) -> Results:
    """The results hold at least the first `most`."""
    visible = queries.visible_to(user).order_by()
    found = find(wanted.words, among=_scope(user)) if wanted.words else None
    listings = _filtered(visible.filter(_one_of(found.scores)) if found else visible, wanted)
    if found and wanted.sort == Sort.BEST:
        ids, counts = _best_first(listings, wanted.category, found.scores)
    else:
        ids, counts = _first_in_order(listings, wanted, most=max(most, TAGS_FROM_FIRST))
    tags = Counter(tag for each in _with_ids(ids[:TAGS_FROM_FIRST]).values_list("tags", flat=True) for tag in each)
    commonest = sorted(tags.keys() - set(wanted.tags), key=lambda tag: (-tags[tag], tag))[:MAX_TAGS]
    total = counts[wanted.category] if wanted.category else counts.total()
    categories = {name: counts[name] for name in CATEGORIES}
    return Results(ids, total, categories, commonest, found.corrected if found else {})


def _best_first(listings: QuerySet[Listing], category: str, scores: dict[int, float]) -> tuple[list[int], Counter[str]]:
    ordered = ArrayAgg("pk", order_by=_POPULAR, filter=Q(category=category) if category else None)
    rows = listings.aggregate(ids=ordered, categories=StringAgg("category", " "))
    return sorted(rows["ids"] or [], key=scores.__getitem__, reverse=True), Counter((rows["categories"] or "").split())


def _first_in_order(listings: QuerySet[Listing], wanted: Wanted, *, most: int) -> tuple[list[int], Counter[str]]:
    counts = Counter(dict(listings.values_list("category").annotate(count=Count("*"))))
    listed = listings.filter(category=wanted.category) if wanted.category else listings
    return list(listed.order_by(*_order(wanted)).values_list("pk", flat=True)[:most]), counts


def _order(wanted: Wanted) -> tuple[Combinable, ...]:
    if wanted.sort != Sort.SCORE:
        return _ORDERS[wanted.sort]
    place = RawSQL("array_position(%s::bigint[], catalog_listing.id)", [_array(wanted.by_score)])
    return place.asc(nulls_last=True), *_POPULAR


def suggest(*, user: User | None, job: str) -> list[Listing]:
    visible = queries.visible_to(user).order_by()
    best = Counter(find(job, among=_scope(user), is_job=True).scores).most_common(SUGGESTED_FROM_FIRST)
    return cards(_ranked(visible, dict(best))[:MAX_SUGGESTIONS])


def popular(*, user: User | None, most: int) -> list[Listing]:
    return cards(list(queries.visible_to(user).order_by(*_POPULAR).values_list("pk", flat=True)[:most]))


def look_up(*, user: User | None, words: str) -> list[int]:
    """For programs: first the teams whose slug, title or summary has each word, even inside another; then the rest."""
    visible, words = queries.visible_to(user).order_by(), printable(words).strip()
    ranked = _ranked(visible, find(words, among=_scope(user)).scores)
    literal = visible
    for word in words.split()[:MAX_LITERAL_WORDS]:
        literal = literal.filter(GreaterThan(StrIndex("lowered", Lower(Value(word))), 0))  # quicker than LIKE
    ids = literal.aggregate(named=ArrayAgg("pk", filter=Q(slug=words)), all=ArrayAgg("pk", order_by="pk"))
    exact = set(ids["all"] or [])
    first = [*(ids["named"] or []), *filter(exact.__contains__, ranked), *(ids["all"] or [])]
    return list(dict.fromkeys([*first, *ranked]))


def cards(ids: Sequence[int]) -> list[Listing]:
    """With all that a team's card shows, in the order given."""
    return _in_order(ids, for_cards(_with_ids(ids)))


def for_cards(listings: QuerySet[Listing]) -> QuerySet[Listing]:
    """`is_unbacked` marks a guarantee whose creator's stake could not cover one more run."""
    stake = Account.objects.filter(
        kind=Account.Kind.STAKE,
        wallet__party=OuterRef("owner__party"),
        wallet__currency=Currency.in_use(),
        balance_micros__gte=OuterRef("cover_micros"),
    )
    is_unbacked = Case(When(pricing=Pricing.GUARANTEED, then=~Exists(stake)), default=False)
    return listings.select_related("owner__profile", "organisation").annotate(is_unbacked=is_unbacked)


def in_brief(ids: Sequence[int]) -> list[Listing]:
    fields = "slug", "name", "title", "summary", "visibility", "pricing", "price_micros", "cover_micros"
    return _in_order(ids, _with_ids(ids).only(*fields))


def _in_order(ids: Sequence[int], listings: QuerySet[Listing]) -> list[Listing]:
    by_id = {each.pk: each for each in listings}
    return [by_id[pk] for pk in ids if pk in by_id]


def _scope(user: User | None) -> Scope:
    if user is None:
        return Scope()
    # Only these can be visible without being public, and both have an index.
    theirs = queries.visible_to(user).filter(Q(owner=user) | Q(organisation__isnull=False)).order_by()
    return Scope(list(theirs.values_list("pk", flat=True)))


def _filtered(listings: QuerySet[Listing], wanted: Wanted) -> QuerySet[Listing]:
    if wanted.tags:
        listings = listings.filter(tags__contains=list(wanted.tags))
    if wanted.without:
        listings = listings.exclude(permissions__overlap=list(wanted.without))
    if wanted.max_cost_micros is not None:
        listings = listings.alias(cost=_COST).filter(cost__lte=wanted.max_cost_micros)
    if wanted.min_stars is not None:
        listings = listings.filter(rating_count__gt=0, rating_total__gte=F("rating_count") * wanted.min_stars)
    return listings


def _ranked(visible: QuerySet[Listing], scores: dict[int, float]) -> list[int]:
    """Of two that match alike, the more popular comes first."""
    ids = visible.filter(_one_of(scores)).aggregate(ids=ArrayAgg("pk", order_by=_POPULAR))["ids"] or []
    return sorted(ids, key=scores.__getitem__, reverse=True)


def _with_ids(ids: Collection[int]) -> QuerySet[Listing]:
    return Listing.objects.filter(_one_of(ids))


def _one_of(ids: Collection[int]) -> Q:
    return Q(RawSQL("catalog_listing.id = ANY(%s::bigint[])", [_array(ids)], output_field=models.BooleanField()))


def _array(ids: Collection[int]) -> str:
    """The ids as one value. With thousands, a parameter for each takes longer than the query."""
    return f"{{{','.join(map(str, ids))}}}"
