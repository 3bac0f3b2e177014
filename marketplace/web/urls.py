from django.urls import path

from marketplace.web.views import orders, previews, runs, teams, wallet

urlpatterns = [
    path("", teams.home, name="home"),
    path("model", teams.model_state, name="model-state"),
    path("teams/<slug:slug>", teams.listing, name="listing"),
    path("teams/<slug:slug>/draft", teams.draft, name="draft"),
    path("teams/<slug:slug>/launch", teams.launch, name="launch"),
    path("runs", runs.my_runs, name="my-runs"),
    path("runs/<uuid:run_id>", runs.watch, name="run"),
    path("runs/<uuid:run_id>/stop", runs.stop, name="stop"),
    path("runs/<uuid:run_id>/continue", runs.continue_run, name="continue"),
    path("runs/<uuid:run_id>/files", runs.browse, name="files"),
    path("runs/<uuid:run_id>/files/<path:path>", runs.browse, name="file"),
    path("runs/<uuid:run_id>/download", runs.download, name="download"),
    path("runs/<uuid:run_id>/receipt", runs.receipt, name="receipt"),
    *orders.routes,
    *previews.routes,
    path("wallet", wallet.wallet, name="wallet"),
]
