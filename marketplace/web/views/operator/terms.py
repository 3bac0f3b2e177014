"""The creator's share and the holding period."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from marketplace.contests.claims import WINDOW
from marketplace.earnings.models import Policy
from marketplace.moderation import terms
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.views.operator.tariff_forms import Reasoned


class TermsForm(Reasoned):
    creator_share = forms.DecimalField(
        label="Creator's share, in percent",
        help_text="Of each fee and wage. The store keeps the rest, and royalties come out of this share.",
        max_digits=5,
        decimal_places=2,
    )
    holding_days = forms.IntegerField(
        label="Holding period, in days",
        help_text=f"How long a share waits before it can be paid out: 0 to {terms.MAX_HOLDING_DAYS}.",
    )


def edit(request: HttpRequest) -> HttpResponse:
    policy = Policy.current()
    initial = {"creator_share": policy.creator_share_percent, "holding_days": policy.holding_days}
    form = TermsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        given = dict(form.cleaned_data)
        try:
            share_bps = int(given.pop("creator_share") * 100)
            terms.set_terms(operator=signed_in(request), creator_share_bps=share_bps, **given)
        except Refusal as refused:
            form.add_error(refused.field, str(refused))
        else:
            messages.success(request, "Saved the terms.")
            return redirect("operator-terms")
    context = {"form": form, "window_days": WINDOW.days}
    return render(request, "operator/terms.html", context, status=400 if form.errors else 200)
