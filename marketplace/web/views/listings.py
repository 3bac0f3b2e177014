from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from marketplace.runs import uploads
from marketplace.web import outline
from marketplace.web.finding import version_for
from marketplace.web.forms import OrderForm


@require_safe
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    version = version_for(request, slug)
    context = {"version": version, "listing": version.listing, "stages": outline.stages(version.team)}
    context |= {"form": OrderForm(version.team), "upload_limits": uploads.LIMITS}
    return render(request, "listing.html", context)


routes = [path("teams/<slug:slug>", listing, name="listing")]
