"""Going on from a run: an answer, a change or a fork."""

from django.urls import path

from marketplace.web.views import runs

routes = [
    path("runs/<uuid:run_id>/change", runs.watch, name="change"),
    path("runs/<uuid:run_id>/fork", runs.watch, name="fork"),
]
