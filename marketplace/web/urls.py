from django.urls import path

from marketplace.web.views import (
    datasets,
    files,
    inbox,
    memories,
    orders,
    previews,
    runs,
    secrets,
    sharing,
    skills,
    teams,
    wallet,
)

# What a replay shows too: each has a second address under the run's share token.
_SHAREABLE = [
    ("", runs.watch, "run"),
    ("/verdict", runs.verdict, "verdict"),
    ("/screenshots/<int:seq>", runs.screenshot, "screenshot"),
    ("/documents", files.read, "documents"),
    ("/documents/<path:path>", files.read, "document"),
    ("/files", files.browse, "files"),
    ("/files/<path:path>", files.browse, "file"),
]

urlpatterns = [
    path("", teams.home, name="home"),
    path("model", teams.model_state, name="model-state"),
    path("teams/<slug:slug>", teams.listing, name="listing"),
    path("teams/<slug:slug>/draft", teams.draft, name="draft"),
    path("teams/<slug:slug>/launch", teams.launch, name="launch"),
    path("runs", runs.my_runs, name="my-runs"),
    *(path(f"runs/<uuid:run_id>{rest}", view, name=name) for rest, view, name in _SHAREABLE),
    *(path(f"shared/<slug:token>{rest}", view, name=f"shared-{name}") for rest, view, name in _SHAREABLE),
    path("shared/<slug:token>/events", sharing.events, name="shared-events"),
    path("runs/<uuid:run_id>/share", sharing.share, name="share"),
    path("runs/<uuid:run_id>/unshare", sharing.unshare, name="unshare"),
    path("runs/<uuid:run_id>/stop", runs.stop, name="stop"),
    path("runs/<uuid:run_id>/continue", runs.continue_run, name="continue"),
    path("runs/<uuid:run_id>/news", files.news, name="news"),
    path("runs/<uuid:run_id>/download", files.download, name="download"),
    path("runs/<uuid:run_id>/repository", files.download_repository, name="repository"),
    path("runs/<uuid:run_id>/receipt", runs.receipt, name="receipt"),
    *orders.routes,
    *previews.routes,
    *datasets.routes,
    *inbox.routes,
    *memories.routes,
    *secrets.routes,
    *skills.routes,
    path("wallet", wallet.wallet, name="wallet"),
]
