"""The official SDK's JSON-RPC binding, over runs. It keeps no task of its own, so any web process can answer."""

import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any, NoReturn, ParamSpec, TypeVar, cast
from uuid import UUID

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.utils import errors
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from agents_runtime.core import narration
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api.a2a import messages, tasks
from marketplace.api.agents import NoSuchRun, OurFault, Visit, served
from marketplace.refusals import Forbidden, Refusal
from marketplace.runs import services, watching

LONGEST_WAIT_S = 600  # of a send that waits. It then returns the task as it stands.
LONGEST_STREAM_S = 3600
CANCEL_WAIT_S = 5

P = ParamSpec("P")
T = TypeVar("T")

_UNDER_WAY = (types.TaskState.TASK_STATE_SUBMITTED, types.TaskState.TASK_STATE_WORKING)


async def serve(visit: Visit, scope: Any, receive: Any, send: Any) -> None:
    request, response = Request(scope, receive), Response(status_code=405, headers={"Allow": "POST"})
    if request.method == "POST":
        try:
            await request.body()
        except ClientDisconnect:  # as when the body is too large, which has been answered
            return
        response = await JsonRpcDispatcher(_Runs(visit)).handle_requests(request)
    await response(scope, receive, send)


async def _do(work: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    try:
        return await served(work, *arguments, **keywords)
    except Refusal as refusal:
        kinds: dict[type, type[errors.A2AError]] = {
            NoSuchRun: errors.TaskNotFoundError,
            messages.HasEnded: errors.UnsupportedOperationError,
            Forbidden: errors.InvalidRequestError,
            OurFault: errors.InternalError,
        }
        kind = next((kind for cause, kind in kinds.items() if isinstance(refusal, cause)), errors.InvalidParamsError)
        raise kind(str(refusal), {"code": refusal.code}) from None


class _Runs(RequestHandler):
    def __init__(self, visit: Visit) -> None:
        self._visit = visit

    @validate_request_params
    async def on_message_send(self, params: types.SendMessageRequest, context: ServerCallContext) -> types.Task:
        task = await self._receive(params)
        return task if params.configuration.return_immediately else await self._settled(task, LONGEST_WAIT_S)

    @validate_request_params
    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        async with aclosing(self._stream(await self._receive(params))) as events:
            async for event in events:
                yield event

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        if (await _do(self._visit.own_run, params.id)).ended_at:
            raise errors.UnsupportedOperationError("This task has ended. Get it instead.")
        async with aclosing(self._stream(await self._task(params.id))) as events:
            async for event in events:
                yield event

    @validate_request_params
    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> types.Task:
        return await self._task(params.id)

    @validate_request_params
    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> types.Task:
        await _do(tokens.require_scope, self._visit.token, Scope.READ)
        run = await _do(self._visit.own_run, params.id, Scope.RUN)
        if run.ended_at and tasks.STATES[run.status] != types.TaskState.TASK_STATE_CANCELED:
            raise errors.TaskNotCancelableError("This task has already ended.")
        await _do(services.stop, run=run)
        return await self._settled(await self._task(params.id), CANCEL_WAIT_S)

    @validate_request_params
    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        return await _do(tasks.listed, self._visit, params)

    async def _no_pushing(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError("Add a webhook to your account instead.")

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_pushing
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_pushing

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("There is no extended card.")

    async def _receive(self, params: types.SendMessageRequest) -> types.Task:
        if params.configuration.HasField("task_push_notification_config"):
            await self._no_pushing(params, ServerCallContext())
        return await _do(lambda: tasks.of(self._visit, messages.receive(self._visit, params)))

    async def _task(self, task_id: str) -> types.Task:
        return await _do(lambda: tasks.of(self._visit, self._visit.own_run(task_id)))

    async def _settled(self, task: types.Task, longest_s: float) -> types.Task:
        async for latest, _ in self._follow(task, longest_s):
            task = latest
        return task

    async def _stream(self, task: types.Task) -> AsyncGenerator[Event]:
        ids: dict[str, Any] = {"task_id": task.id, "context_id": task.context_id}
        yield task
        async with aclosing(self._follow(task, LONGEST_STREAM_S)) as changes:
            async for latest, lines in changes:
                if lines:
                    told = tasks.status(task, types.TaskState.TASK_STATE_WORKING, [types.Part(text="\n".join(lines))])
                    yield types.TaskStatusUpdateEvent(status=told, metadata=latest.metadata, **ids)
                if latest.status.state not in _UNDER_WAY:
                    for artifact in latest.artifacts:
                        yield types.TaskArtifactUpdateEvent(artifact=artifact, last_chunk=True, **ids)
                    yield types.TaskStatusUpdateEvent(status=latest.status, metadata=latest.metadata, **ids)

    async def _follow(self, task: types.Task, longest_s: float) -> AsyncGenerator[tuple[types.Task, list[str]]]:
        """Until it has ended or needs a person: the task each time that it is looked at, and what has happened."""
        if task.status.state not in _UNDER_WAY:
            return
        deadline, after = time.monotonic() + longest_s, int(cast("float", task.metadata["last_seq"]))
        pages = watching.pages(UUID(task.id), after=after, may_watch=self._visit.may_watch, idle_s=2)
        try:
            async with aclosing(pages):
                async for page in pages:
                    if page and all(event["type"] == "call.text" for event in page) and time.monotonic() < deadline:
                        continue
                    task = await self._task(task.id)
                    yield task, [line.strip() for event in page if (line := narration.of_stored(event))]
                    if task.status.state not in _UNDER_WAY or time.monotonic() >= deadline:
                        return
        except watching.AccessEnded:
            raise errors.InvalidRequestError("The token is no longer valid.", {"code": tokens.BadToken.code}) from None
