from django.urls import URLPattern, path
from django.views.generic import TemplateView

_PLACEHOLDER = TemplateView.as_view(template_name="404.html")

routes: list[URLPattern] = [
    path("agents", _PLACEHOLDER, name="my-agents"),
    path("agents/<uuid:install_id>", _PLACEHOLDER, name="agent"),
    path("agents/<uuid:install_id>/update", _PLACEHOLDER, name="update-agent"),
    path("teams/<slug:slug>/install", _PLACEHOLDER, name="install"),
]
