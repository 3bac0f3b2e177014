"""Who is looking at a run: its owner, somebody with the link to its replay, or a reader of the score that it is in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from agents_runtime.core.events import Checked
from marketplace.measurements.models import Attempt
from marketplace.runs import queries, sharing
from marketplace.runs.models import Run
from marketplace.scores.queries import behind_a_score
from marketplace.web.context import signed_in, visitor

View = Callable[..., HttpResponse]


@dataclass(frozen=True)
class Viewing:
    run: Run
    is_shared: bool = False
    replayed: Attempt | None = None  # if the reader came from a score

    @property
    def context(self) -> dict[str, Any]:
        return {"run": self.run, "shared": self.is_shared, "replayed": self.replayed}

    def url(self, name: str, *arguments: object) -> str:
        if self.replayed:
            return reverse(f"measured-{name}", args=[self.run.pk, *arguments])
        if self.is_shared:
            return reverse(f"shared-{name}", args=[self.run.share_token, *arguments])
        return reverse(name, args=[self.run.pk, *arguments])

    def check(self, check: Checked) -> Checked:
        """As much of it as this reader may see."""
        return sharing.public_check(check) if self.is_shared else check


def own_run(request: HttpRequest, run_id: UUID | str) -> Run:
    return get_object_or_404(queries.runs_of(signed_in(request)), pk=run_id)


def number_in(request: HttpRequest, name: str) -> int | None:
    """The number of an event, from the query string."""
    given = request.GET.get(name)
    if given is not None and not (given.isascii() and given.isdigit() and len(given) < 10):
        raise BadRequest(f"`{name}` must be the number of an event.")
    return None if given is None else int(given)


def shareable(view: View) -> View:
    """For a view that only reads. It is given a Viewing in place of the route's `run_id`, `token` or `measured_id`."""

    @require_safe
    @wraps(view)
    def admit(
        request: HttpRequest, run_id: UUID | None = None, token: str = "", measured_id: UUID | None = None, **rest: Any
    ) -> HttpResponse:
        if run_id and not visitor(request):
            return redirect_to_login(request.get_full_path())
        if run_id:
            return view(request, Viewing(own_run(request, run_id)), **rest)
        attempt = behind_a_score(visitor(request), measured_id) if measured_id else None
        if not (run := attempt.run if attempt else sharing.shared_run(token)):
            raise Http404
        response = view(request, Viewing(run, is_shared=True, replayed=attempt), **rest)
        response["Cache-Control"] = "no-store"  # or a copy would outlive the link
        response["X-Robots-Tag"] = "noindex"
        return response

    return admit
