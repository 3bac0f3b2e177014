"""The audit log, filtered, as a page or a CSV file."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from marketplace.moderation import log
from marketplace.moderation.models import Action
from marketplace.refusals import Refusal
from marketplace.web.views.operator.console import page_of

_DAY = forms.DateInput({"type": "date"})


class Filter(forms.Form):
    kind = forms.ChoiceField(label="What", choices=[("", "Anything"), *Action.Kind.choices], required=False)
    about = forms.CharField(label="On what", max_length=300, required=False)
    by = forms.IntegerField(label="By user number", min_value=1, max_value=2**62, required=False)
    since = forms.DateField(label="From", widget=_DAY, required=False)
    until = forms.DateField(label="To", widget=_DAY, required=False)


def log_page(request: HttpRequest) -> HttpResponse:
    return _page(request, Filter(request.GET))


def download(request: HttpRequest) -> HttpResponse:
    form = Filter(request.GET)
    if form.is_valid():
        try:
            text = log.as_csv(log.find(**form.cleaned_data))
        except Refusal as refused:
            form.add_error(None, str(refused))
        else:
            headers = {"Content-Disposition": 'attachment; filename="audit-log.csv"'}
            return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)
    return _page(request, form)


def _page(request: HttpRequest, form: Filter) -> HttpResponse:
    page = page_of(request, log.find(**form.cleaned_data)) if form.is_valid() else None
    return render(request, "operator/log.html", {"form": form, "page": page}, status=400 if form.errors else 200)
