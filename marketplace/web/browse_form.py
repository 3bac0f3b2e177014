"""The address of a list of teams."""

from collections.abc import Sequence

from django import forms

from agents_runtime.core.money import parse_usd
from marketplace.catalog.browsing import CATEGORIES, Sort, Wanted
from marketplace.catalog.permissions import Kind
from marketplace.refusals import Refusal
from marketplace.scores import boards

MAX_QUERY_CHARS = 200
MAX_TAGS, MAX_TAG_CHARS = 10, 30


class _Tags(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[str]:
        tags = list(dict.fromkeys(tag.strip().lower() for tag in value or () if tag.strip()))
        if len(tags) > MAX_TAGS or not all(len(tag) <= MAX_TAG_CHARS and tag.isprintable() for tag in tags):
            raise forms.ValidationError(f"Choose at most {MAX_TAGS} tags, each of up to {MAX_TAG_CHARS} letters.")
        return tags


class BrowseForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=MAX_QUERY_CHARS)
    category = forms.ChoiceField(required=False, choices=[(name, name) for name in CATEGORIES])
    tag = _Tags(required=False)
    price = forms.TypedChoiceField(
        label="Typical cost of a run",
        required=False,
        choices=[("", "Any"), *((usd, f"Up to ${usd}") for usd in ("0.01", "0.10", "1", "10"))],
        coerce=parse_usd,
        empty_value=None,
    )
    rating = forms.TypedChoiceField(
        required=False,
        choices=[("", "Any"), *((stars, f"{stars} stars or more") for stars in "43")],
        coerce=int,
        empty_value=None,
    )
    without = forms.MultipleChoiceField(label="Leave out a team that", required=False, choices=Kind.choices)
    sort = forms.ChoiceField(label="Sort by", required=False, choices=Sort.choices)
    suite = forms.CharField(required=False)
    model = forms.CharField(required=False)

    def board_among(self, offered: Sequence[boards.Board]) -> boards.Board | None:
        """The one to sort by. In place of one that there is not, the first."""
        self.is_valid()
        try:
            return boards.to_sort_by(offered, **{name: self.cleaned_data.get(name, "") for name in ("suite", "model")})
        except Refusal as refusal:
            self.add_error(refusal.field, str(refusal))
            return boards.among(offered)

    def wanted(self) -> Wanted:
        """Without whatever is wrong, which the page names."""
        self.is_valid()
        given = self.cleaned_data
        return Wanted(
            words=given.get("q", ""),
            category=given.get("category", ""),
            tags=given.get("tag", ()),
            max_cost_micros=given.get("price"),
            min_stars=given.get("rating"),
            without=given.get("without", ()),
            sort=given.get("sort", Sort.BEST),
        )
