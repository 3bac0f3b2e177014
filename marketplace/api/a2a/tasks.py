"""A run as an A2A task."""

import mimetypes
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from a2a import types
from django.db.models import CharField
from django.db.models.functions import Cast, Coalesce
from django.urls import reverse
from django.utils import timezone
from google.protobuf.json_format import ParseDict

from agents_runtime.core.outcome import Status
from agents_runtime.core.text import printable
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api.agents import Visit
from marketplace.api.run_shapes import InboxQuestionSerializer
from marketplace.doors.models import TaskContext
from marketplace.refusals import Refusal
from marketplace.runs import files, inbox, queries
from marketplace.runs.models import Run

MAX_INLINE_BYTES = 256 * 1024  # of one file. A larger one is a link, which takes the same token.
MAX_ALL_INLINE_BYTES = 2 * 1024 * 1024
MAX_PAGE = 100

State = types.TaskState
STATES: dict[str, types.TaskState] = {
    Status.QUEUED: State.TASK_STATE_SUBMITTED,
    Status.RUNNING: State.TASK_STATE_WORKING,
    Status.WAITING: State.TASK_STATE_INPUT_REQUIRED,
    Status.SUCCEEDED: State.TASK_STATE_COMPLETED,
    Status.FAILED: State.TASK_STATE_FAILED,
    Status.OUT_OF_BUDGET: State.TASK_STATE_FAILED,
    Status.STOPPED: State.TASK_STATE_CANCELED,
}


def of(visit: Visit, run: Run, *, with_artifacts: bool = True, room: int = MAX_ALL_INLINE_BYTES) -> types.Task:
    task = types.Task(id=str(run.pk), context_id=context_of(run))
    task.status.CopyFrom(status(task, *_standing(visit, run), at=run.ended_at))
    task.metadata.update(
        {
            name: getattr(run, name)
            for name in ("cap_micros", "spent_micros", "paid_micros", "verdict", "stop_reason", "last_seq")
        }
        | {"team": run.version.listing.slug, "withheld": run.is_veiled, "page": f"{visit.origin}/runs/{run.pk}"}
    )
    if with_artifacts and run.ended_at:
        task.artifacts.extend(_artifacts(visit, run, room))
    return task


def context_of(run: Run) -> str:
    return TaskContext.objects.filter(run=run).values_list("name", flat=True).first() or str(run.pk)


def listed(visit: Visit, asked: types.ListTasksRequest) -> types.ListTasksResponse:
    """Newest first. A page's token is the id of the last task on the page before."""
    tokens.require_scope(visit.token, Scope.READ)
    if asked.HasField("page_size") and not 1 <= asked.page_size <= MAX_PAGE:
        raise Refusal(f"A page holds from 1 to {MAX_PAGE} tasks.")
    runs, size = queries.launched_by(visit.token.user), asked.page_size or MAX_PAGE // 2
    if visit.team:
        runs = runs.filter(version__listing__slug=visit.team)
    if asked.context_id:
        runs = runs.alias(context=Coalesce("task_context__name", Cast("pk", CharField())))
        runs = runs.filter(context=printable(asked.context_id))
    if asked.status:
        runs = runs.filter(status__in=[status for status, state in STATES.items() if state == asked.status])
    if asked.HasField("status_timestamp_after"):
        runs = runs.exclude(ended_at__lt=asked.status_timestamp_after.ToDatetime(UTC))
    rest = runs.filter(created_at__lt=visit.own_run(asked.page_token).created_at) if asked.page_token else runs
    found = list(rest[: size + 1])
    return types.ListTasksResponse(
        tasks=[of(visit, run, with_artifacts=asked.include_artifacts, room=0) for run in found[:size]],
        next_page_token=str(found[size - 1].pk) if found[size:] else "",
        page_size=size,
        total_size=runs.count(),
    )


def status(
    task: types.Task, state: types.TaskState, parts: list[types.Part], *, at: datetime | None = None
) -> types.TaskStatus:
    told = types.TaskStatus(state=state, timestamp=at or timezone.now())
    if parts:
        ids = {"message_id": uuid.uuid4().hex, "task_id": task.id, "context_id": task.context_id}
        told.message.CopyFrom(types.Message(role=types.Role.ROLE_AGENT, parts=parts, **ids))
    return told


def _standing(visit: Visit, run: Run) -> tuple[types.TaskState, list[types.Part]]:
    if run.ended_at:
        withheld = (
            f"Its work is withheld until the fee is paid, at {visit.origin}/runs/{run.pk}." if run.is_veiled else ""
        )
        text = f"{run.detail} {withheld}".strip()
        return STATES[run.status], [types.Part(text=text)] if text else []
    if question := visit.questions_in(run).first():
        asked = [types.Part(text=question.asked.text), _data(dict(InboxQuestionSerializer(question).data))]
        return State.TASK_STATE_INPUT_REQUIRED, asked
    if run.paused_until:
        return State.TASK_STATE_INPUT_REQUIRED, [types.Part(text="The run is paused. Any message resumes it.")]
    if inbox.open_in(run).exists():
        return State.TASK_STATE_INPUT_REQUIRED, [types.Part(text="The run waits for a person whom you invited.")]
    return State.TASK_STATE_WORKING if run.lease_token else State.TASK_STATE_SUBMITTED, []


def _artifacts(visit: Visit, run: Run, room: int) -> Iterator[types.Artifact]:
    for path, file in queries.files(run).items():
        part = types.Part(filename=path, media_type=mimetypes.guess_type(path)[0] or "application/octet-stream")
        if file.size <= min(room, MAX_INLINE_BYTES):
            part.raw, room = files.read(file), room - file.size
        else:
            part.url = visit.origin + reverse("api-file", args=[run.pk, path])
        yield types.Artifact(artifact_id=f"file:{path}", name=path, parts=[part])
    if outputs := queries.outputs(run):
        yield types.Artifact(artifact_id="outputs", name="outputs", parts=[_data(outputs)])


def _data(value: dict[str, Any]) -> types.Part:
    ParseDict({"data": value}, part := types.Part(media_type="application/json"))
    return part
