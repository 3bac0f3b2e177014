"""The operator's console."""

from django.urls import path

from marketplace.web.views.operator import audit, bounties, contests, directory, payments, queue, suites, tariffs, terms
from marketplace.web.views.operator.console import View, for_operators

_READ = [
    ("", queue.queue, "operator"),
    ("/teams", directory.listings, "operator-listings"),
    ("/bounties", bounties.bounties, "operator-bounties"),
    ("/skills", directory.skills, "operator-skills"),
    ("/users", directory.users, "operator-users"),
    ("/contests", contests.contests, "operator-contests"),
    ("/payments", payments.overview, "operator-payments"),
    ("/log", audit.log_page, "operator-log"),
    ("/log.csv", audit.download, "operator-log-csv"),
]
_READ_AND_CHANGE: list[tuple[str, View, str]] = [
    ("/versions/<int:version_id>", queue.review_version, "operator-version"),
    ("/skills/<uuid:release_id>", queue.review_skill, "operator-skill"),
    ("/reports/<int:report_id>", queue.review_report, "operator-report"),
    ("/teams/<slug:slug>", directory.one_listing, "operator-listing"),
    ("/bounties/<uuid:bounty_id>", bounties.one_bounty, "operator-bounty"),
    ("/users/<int:user_id>", directory.one_user, "operator-user"),
    ("/contests/<int:contest_id>", contests.one_contest, "operator-contest"),
    ("/payments/top-ups/<uuid:top_up_id>", payments.one_top_up, "operator-top-up"),
    ("/payments/events/<str:event_id>", payments.one_event, "operator-event"),
    ("/payments/wallets/<int:wallet_id>", payments.one_wallet, "operator-wallet"),
    ("/suites", suites.overview, "operator-suites"),
    ("/terms", terms.edit, "operator-terms"),
    ("/models", tariffs.overview, "operator-models"),
    ("/models/new", tariffs.add, "operator-add-model"),
    ("/models/edit", tariffs.edit, "operator-model"),  # ?name=, since a model's name may hold any punctuation
]

routes = [
    *(path(f"operator{rest}", for_operators(view), name=name) for rest, view, name in _READ),
    *(path(f"operator{rest}", for_operators(view, "POST"), name=name) for rest, view, name in _READ_AND_CHANGE),
]
