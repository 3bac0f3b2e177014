from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from agents_runtime.receipts.trust import WELL_KNOWN
from marketplace.api import bounties, orders, payments, people, pricing, races, receipts, scores, views

_v1 = [
    path("teams", views.Teams.as_view()),
    path("teams/<slug:slug>", views.OneTeam.as_view()),
    path("uploads", orders.Uploads.as_view()),
    path("drafts", orders.Drafts.as_view()),
    path("drafts/<uuid:draft_id>", orders.OneDraft.as_view()),
    path("runs", views.Runs.as_view()),
    path("runs/<uuid:run_id>", views.OneRun.as_view()),
    path("runs/<uuid:run_id>/stop", views.Stop.as_view()),
    path("runs/<uuid:run_id>/continue", views.Continue.as_view()),
    path("runs/<uuid:run_id>/answer", orders.Answer.as_view()),
    path("runs/<uuid:run_id>/change", orders.Change.as_view()),
    path("runs/<uuid:run_id>/steps", orders.Steps.as_view()),
    path("runs/<uuid:run_id>/fork", orders.Fork.as_view()),
    path("runs/<uuid:run_id>/buy", orders.Buy.as_view()),
    path("runs/<uuid:run_id>/events", views.Events.as_view()),
    path("runs/<uuid:run_id>/archive", views.Archive.as_view()),
    path("runs/<uuid:run_id>/receipt", views.Receipt.as_view()),
    *people.routes,
    *pricing.routes,
    *scores.routes,
    *bounties.routes,
    *races.routes,
    *receipts.routes,
    path("providers", views.Providers.as_view()),
    path("wallet", views.MyWallet.as_view()),
    *payments.routes,
    path("schema", SpectacularJSONAPIView.as_view()),
]

urlpatterns = [
    path("healthz", views.healthz),
    path(WELL_KNOWN, receipts.store_keys, name="store-keys"),
    path("webhooks/stripe", payments.webhook),
    path("api/v1/", include(_v1)),
    path("api/<path:rest>", views.no_such_route),
]
