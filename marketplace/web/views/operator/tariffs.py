"""Models, their prices, and the tiers that they serve."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from marketplace.moderation import pricing, roster
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.views.operator.tariff_forms import KeyForm, ModelForm, PriceForm, Reasoned, TierForm

_IN_FORCE = "It holds for each run that starts or resumes from now on."


def overview(request: HttpRequest) -> HttpResponse:
    form = TierForm(request.POST if request.method == "POST" else None)
    choose = partial(pricing.choose_model, tier=request.POST.get("tier", ""), name=request.POST.get("name", ""))
    if _saved(request, form, choose, f"Saved. {_IN_FORCE}"):
        return redirect("operator-models")
    return _render(request, "operator/models.html", form, {"roster": roster.current()})


def add(request: HttpRequest) -> HttpResponse:
    form = ModelForm(request.POST if request.method == "POST" else None)

    def add_model(**who_and_why: Any) -> None:
        pricing.add_model(model=form.model, key=form.cleaned_data["key"], **who_and_why)

    if _saved(request, form, add_model, "Added the model. It is used once you give it a tier."):
        return redirect("operator-models")
    return _render(request, "operator/add_model.html", form, {})


def edit(request: HttpRequest) -> HttpResponse:
    name, action = request.GET.get("name", ""), request.POST.get("action")
    if not (model := roster.current().models.get(name)):
        raise Http404
    price = PriceForm(request.POST if action == "price" else None, initial=PriceForm.typed(model.endpoint.spec.price))
    key = KeyForm(request.POST if action == "key" else None, auto_id="key_%s")
    undo = Reasoned(request.POST if action in ("remove", "reset") else None, auto_id="undo_%s")
    own = Reasoned(request.POST if action in ("list", "unlist") else None, auto_id="own_%s")

    def change(**who_and_why: Any) -> None:
        if action == "remove":
            pricing.remove_model(name=name, **who_and_why)
        elif own.is_bound:
            pricing.take_own_keys(name=name, takes=action == "list", **who_and_why)
        elif action == "key":
            pricing.set_key(name=name, key=key.cleaned_data["key"], **who_and_why)
        else:
            pricing.set_price(name=name, rates=price.rates if action == "price" else None, **who_and_why)

    posted = next((form for form in (price, key, own) if form.is_bound), undo)
    if _saved(request, posted, change, f"Removed {name}." if action == "remove" else f"Saved. {_IN_FORCE}"):
        return redirect("operator-models")
    forms = {"price": price, "key": key, "undo": undo, "own": own}
    return _render(request, "operator/model.html", posted, {"model": model, **forms})


def _saved(request: HttpRequest, form: Reasoned, service: Callable[..., None], done: str) -> bool:
    if not form.is_valid():
        return False
    try:
        service(operator=signed_in(request), reason=form.cleaned_data["reason"])
    except Refusal as refused:
        form.add_error(refused.field if refused.field in form.fields else None, str(refused))
        return False
    messages.success(request, done)
    return True


def _render(request: HttpRequest, template: str, form: Reasoned, context: dict[str, Any]) -> HttpResponse:
    return render(request, template, context | {"form": form}, status=400 if request.method == "POST" else 200)
