from django.urls import URLPattern, path
from django.views.generic import TemplateView

_PLACEHOLDER = TemplateView.as_view(template_name="404.html")

routes: list[URLPattern] = [
    path("studio/dashboard", _PLACEHOLDER, name="dashboard"),
]
