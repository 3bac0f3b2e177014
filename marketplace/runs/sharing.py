"""A read-only replay of an ended run, for whoever has its link."""

import secrets
from typing import Any

from django.db.models import QuerySet

from agents_runtime.core.events import ACCEPTANCE_STEP, Checked
from marketplace.accounts import standing
from marketplace.refusals import Conflict
from marketplace.runs.models import Run

TOKEN_BYTES = 24

# Only what is listed here leaves the owner's sight, so a new event or field stays private until someone decides.
# Money is left out, and so is every `detail`: those quote hidden checks and the provider's errors.
# A tool's result may have been fetched with the buyer's secret, so it shows only where the team repeats it.
_PUBLIC_FIELDS = {
    "run.started": ("files",),
    "step.started": ("step", "id", "title"),
    "step.finished": ("step", "skipped", "changed"),
    "call.reserved": ("call", "step", "title", "role", "is_tool"),
    "call.text": ("call", "text"),
    "call.settled": ("call", "outcome"),
    "call.reused": ("step", "title", "role", "text"),
    "file.written": ("step", "path", "file"),
    "files.planned": ("step", "paths"),
    "review": ("step", "title", "round", "reviewer", "verdict", "reasons"),
    "check": ("step", "title", "round", "command", "passed", "output", "screenshot"),
    "question.asked": ("step", "role", "text", "seat"),
    "question.answered": ("step", "text", "comment"),
    "hire.started": ("step", "title"),
    "hire.ended": ("step", "stop_reason"),
    "hire.reused": ("step", "title"),
    "message": ("step", "role", "text", "to"),
    "tool.called": ("call", "step", "role", "tool"),
    "tool.returned": ("call", "step", "tool", "ok"),
    "milestone": ("step", "name", "text"),
    "notice": ("step", "text"),
    "run.ended": ("status", "verdict", "files"),
}
_WITHHELD = {"title": "A hidden check of the buyer's", "command": "", "output": "", "screenshot": None}


def share(*, run: Run) -> None:
    """A run that is already shared keeps its link."""
    standing.require_unsuspended(run.owner)
    if run.version.listing.taken_down_at:
        raise Conflict("The store has taken this team down, so its runs cannot be shared.")
    if run.ended_at is None:
        raise Conflict("A run can be shared once it has ended.")
    if run.version.listing.is_scratch and run.version.team.prompts == "closed":
        raise Conflict("A test run can quote your closed prompts. Publish the team, and share a run of that.")
    Run.objects.filter(pk=run.pk, share_token="").update(share_token=secrets.token_urlsafe(TOKEN_BYTES))


def unshare(*, run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(share_token="")


def on_show() -> QuerySet[Run]:
    """No operator reviews a replay, so a takedown or a suspension is what closes one."""
    return Run.objects.exclude(share_token="").filter(owner__suspended_at=None, version__listing__taken_down_at=None)


def shared_run(token: str) -> Run | None:
    return on_show().filter(share_token=token).select_related("version__listing").first()


def public_check(check: Checked) -> Checked:
    return check.model_copy(update=_WITHHELD) if check.step == ACCEPTANCE_STEP else check


def public_event(event: dict[str, Any]) -> dict[str, Any] | None:
    is_hidden = event.get("step") == ACCEPTANCE_STEP
    if event["type"] not in _PUBLIC_FIELDS or (is_hidden and event["type"] != "check"):
        return None
    if event["type"] == "milestone" and event["name"].startswith("memory_"):  # these quote the buyer's other runs
        return None
    if event["type"] == "question.asked" and (event.get("seat") or event.get("kind") == "approve"):
        event = event | {"text": "[Not shared.]"}  # it holds a prompt, or a tool's arguments
    public = {name: event.get(name) for name in ("seq", "at", "type", *_PUBLIC_FIELDS[event["type"]])}
    return public | _WITHHELD if is_hidden else public
