from django.urls import URLPattern, path
from django.views.generic import TemplateView

_PLACEHOLDER = TemplateView.as_view(template_name="404.html")

routes: list[URLPattern] = [
    path("teams/<slug:slug>/versions", _PLACEHOLDER, name="versions"),
    path("teams/<slug:slug>/versions/<int:number>", _PLACEHOLDER, name="version"),
    path("teams/<slug:slug>/versions/<int:number>/fork", _PLACEHOLDER, name="fork-team"),
]
