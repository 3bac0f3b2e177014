from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from marketplace.api import views

_v1 = [
    path("teams", views.Teams.as_view()),
    path("runs", views.Runs.as_view()),
    path("runs/<uuid:run_id>", views.OneRun.as_view()),
    path("runs/<uuid:run_id>/stop", views.Stop.as_view()),
    path("runs/<uuid:run_id>/continue", views.Continue.as_view()),
    path("runs/<uuid:run_id>/events", views.Events.as_view()),
    path("runs/<uuid:run_id>/archive", views.Archive.as_view()),
    path("runs/<uuid:run_id>/receipt", views.Receipt.as_view()),
    path("wallet", views.MyWallet.as_view()),
    path("schema", SpectacularJSONAPIView.as_view()),
]

urlpatterns = [
    path("healthz", views.healthz),
    path("api/v1/", include(_v1)),
    path("api/<path:rest>", views.no_such_route),
]
