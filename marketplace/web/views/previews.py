"""Using a delivery from its run's page."""

from django.urls import path

from marketplace.web.views import runs

routes = [path("runs/<uuid:run_id>/try", runs.watch, name="try")]
