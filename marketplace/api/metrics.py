"""Prometheus metrics, for an operator's token. Those of runs are read from the database, so they cover every worker."""

import time
from collections.abc import Callable, Iterator

from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from agents_runtime.core.money import MICROS_PER_USD
from agents_runtime.core.outcome import Status, StopReason
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api import authentication, errors
from marketplace.moderation import queries as moderation
from marketplace.moderation import roles
from marketplace.notifications.models import Delivery
from marketplace.refusals import Forbidden, Refusal
from marketplace.runs import health, watching
from marketplace.runs.models import Call, Run
from marketplace.triggers.models import Trigger

_LIVE = (Status.QUEUED, Status.RUNNING, Status.WAITING)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}

View = Callable[[HttpRequest], HttpResponse]


class _Store(Collector):
    def collect(self) -> Iterator[Metric]:
        parts = health.report()[1]
        yield _gauge("part_ready", "1 if that part is ready.", "part", {k: v == "ready" for k, v in parts.items()})
        yield GaugeMetricFamily("agentstore_watchers", "Open feeds in this web process.", watching.watcher_count())
        yield from _of_runs()
        yield from _of_calls()
        waiting = {kind: rows.count() for kind, rows in moderation.waiting().items()}
        yield _gauge("awaiting_review", "What waits for an operator.", "kind", waiting)
        pending = Delivery.objects.filter(state=Delivery.State.PENDING).count()
        yield GaugeMetricFamily("agentstore_webhooks_pending", "Deliveries that have not yet arrived.", pending)
        paused = Trigger.objects.exclude(paused_for="").count()
        yield GaugeMetricFamily("agentstore_triggers_paused", "Triggers that are paused.", paused)


_registry = CollectorRegistry()
_registry.register(_Store())
_durations = Histogram(
    "agentstore_http_request_duration_seconds",
    "Until the answer begins, in this web process.",
    ["route", "method", "status"],
    buckets=(0.01, 0.05, 0.1, 0.3, 1, 5),
    registry=_registry,
)


def timing(view: View) -> View:
    """A middleware. Its label is the route's pattern, so no id or secret is in one."""

    def timed(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = view(request)
        route = request.resolver_match.route if request.resolver_match else "none"
        method = request.method if request.method in _METHODS else "other"
        _durations.labels(route, method, f"{response.status_code // 100}xx").observe(time.monotonic() - began)
        return response

    return timed


@require_safe
def scrape(request: HttpRequest) -> HttpResponse:
    try:
        token = authentication.admit(request.headers.get("Authorization", ""))
        tokens.require_scope(token, Scope.READ)
        if not roles.is_operator(token.user):
            raise Forbidden("The metrics are for an operator's token.")
    except Refusal as refusal:
        return errors.answer(refusal)
    return HttpResponse(generate_latest(_registry), content_type=CONTENT_TYPE_LATEST)


def _of_runs() -> Iterator[Metric]:
    live = Run.objects.filter(ended_at=None)
    counts = dict(live.values_list("status").annotate(Count("pk")))
    yield _gauge("runs_live", "Runs that have not ended.", "status", {each: counts.get(each, 0) for each in _LIVE})
    since = live.filter(status=Status.QUEUED, lease_token=0).aggregate(since=Min("created_at"))["since"]
    waited_s = (timezone.now() - since).total_seconds() if since else 0
    yield GaugeMetricFamily("agentstore_longest_queued_seconds", "Of a run that no worker has yet taken.", waited_s)
    counts = dict(Run.objects.exclude(ended_at=None).values_list("stop_reason").annotate(Count("pk")))
    ended = CounterMetricFamily("agentstore_runs_ended", "Runs that have ended.", labels=["status", "stop_reason"])
    for reason in StopReason:
        if reason is not StopReason.AWAITING_ANSWER:
            ended.add_metric([reason.status, reason], counts.get(reason, 0))
    yield ended


def _of_calls() -> Iterator[Metric]:
    calls = CounterMetricFamily("agentstore_model_calls", "Attempts at a call.", labels=["model", "outcome"])
    used = CounterMetricFamily("agentstore_model_tokens", "Without cached ones.", labels=["model", "outcome", "kind"])
    dollars = CounterMetricFamily(
        "agentstore_model_dollars",
        "Counted towards caps, or absorbed by the store.",
        labels=["model", "outcome", "kind"],
    )
    sums = (Sum(name) for name in ("input_tokens", "output_tokens", "charged_micros", "absorbed_micros"))
    rows = Call.objects.exclude(outcome="").order_by().values_list("model", "outcome").annotate(Count("pk"), *sums)
    for model, outcome, count, read, written, charged, absorbed in rows:
        calls.add_metric([model, outcome], count)
        used.add_metric([model, outcome, "input"], read)
        used.add_metric([model, outcome, "output"], written)
        dollars.add_metric([model, outcome, "charged"], charged / MICROS_PER_USD)
        dollars.add_metric([model, outcome, "absorbed"], absorbed / MICROS_PER_USD)
    yield from (calls, used, dollars)


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"agentstore_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
