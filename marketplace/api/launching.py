"""A launch as every door for programs asks for it."""

from typing import Any

from marketplace.accounts import tokens
from marketplace.accounts.models import ApiToken, Scope
from marketplace.api.requests import valid, with_organisation, with_terms
from marketplace.api.serializers import LaunchSerializer
from marketplace.doors import spending
from marketplace.installs import launching
from marketplace.runs.models import Run


def launch(token: ApiToken, order: Any, *, key: str) -> Run:
    """`order` is the body of `POST /runs`."""
    tokens.require_scope(token, Scope.RUN)
    user = token.user
    given = with_organisation(with_terms(valid(LaunchSerializer, order), user), user)
    if given.get("upload"):
        given["upload"] = user.uploads.get(pk=given["upload"])
    with spending.within_limit(token) as tab:
        return tab.add_run(launching.launch(user=user, slug=given.pop("team"), idempotency_key=key, **given))
