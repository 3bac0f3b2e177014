"""A creator's standing rules, and what each has done."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.bounties import limits, queries, rules
from marketplace.bounties.models import Rule
from marketplace.refusals import Refusal
from marketplace.web.bounty_forms import RuleForm
from marketplace.web.context import signed_in
from marketplace.web.views.bounties import page_of


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def all_rules(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = RuleForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect("bounty-rule", rules.add(user=user, **form.arguments()).pk)
        except Refusal as refusal:
            form.show(refusal)
    rows = [(rule, rules.used_micros(rule, now=timezone.now())) for rule in queries.rules_of(user)]
    context = {"rows": rows, "form": form, "limits": limits}
    return render(request, "bounties/rules.html", context, status=400 if form.errors else 200)


@require_safe
@login_required
def one(request: HttpRequest, rule_id: int) -> HttpResponse:
    rule = _own(request, rule_id)
    page, used_micros = page_of(request, queries.firings_of(rule)), rules.used_micros(rule, now=timezone.now())
    return render(request, "bounties/rule.html", {"rule": rule, "page": page, "used_micros": used_micros})


@require_POST
@login_required
def set_paused(request: HttpRequest, rule_id: int, is_paused: bool) -> HttpResponse:
    rules.set_paused(rule=_own(request, rule_id), is_paused=is_paused)
    return redirect("bounty-rule", rule_id)


@require_POST
@login_required
def delete(request: HttpRequest, rule_id: int) -> HttpResponse:
    rules.remove(rule=_own(request, rule_id))
    messages.success(request, "Deleted the rule. The entries that it made go on.")
    return redirect("bounty-rules")


def _own(request: HttpRequest, rule_id: int) -> Rule:
    return get_object_or_404(queries.rules_of(signed_in(request)), pk=rule_id)


routes = [
    path("bounties/rules", all_rules, name="bounty-rules"),
    path("bounties/rules/<int:rule_id>", one, name="bounty-rule"),
    path("bounties/rules/<int:rule_id>/pause", set_paused, {"is_paused": True}, name="pause-rule"),
    path("bounties/rules/<int:rule_id>/resume", set_paused, {"is_paused": False}, name="resume-rule"),
    path("bounties/rules/<int:rule_id>/delete", delete, name="delete-rule"),
]
