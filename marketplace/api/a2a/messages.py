"""A message either starts a run, or answers the question that its task waits on."""

import hashlib
from typing import Any

from a2a import types
from google.protobuf.json_format import MessageToDict

from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api.a2a import tasks
from marketplace.api.agents import Visit
from marketplace.api.requests import valid
from marketplace.api.serializers import ReplySerializer
from marketplace.doors import repeats
from marketplace.doors.models import TaskContext
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import steering, uploads, waiting
from marketplace.runs.models import Run

DEFAULT_TEAM = "software-company"
MAX_CONTEXT_CHARS = 255


class HasEnded(Conflict):
    pass


def receive(visit: Visit, request: types.SendMessageRequest) -> Run:
    """A message that is sent again, with the same id, does nothing more."""
    for scope in (Scope.READ, Scope.RUN):
        tokens.require_scope(visit.token, scope)
    message = request.message
    if any(part.HasField("url") for part in message.parts):
        raise Refusal("The store fetches no file from an address. Send its bytes.")
    key = f"a2a:{hashlib.sha256(message.message_id.encode()).hexdigest()}"
    if not message.task_id:
        return _start(visit, message, _fields(request), key)
    run = visit.own_run(message.task_id)
    if message.context_id not in ("", tasks.context_of(run)):
        raise Refusal("That task is not in that context.")
    sent = MessageToDict(message)
    repeats.once(
        user=visit.token.user, key=key, request=sent, act=lambda _: _answer(visit, run, message, _fields(request))
    )
    return visit.own_run(message.task_id)


def _start(visit: Visit, message: types.Message, fields: dict[str, Any], key: str) -> Run:
    if len(message.context_id) > MAX_CONTEXT_CHARS or not message.context_id.isprintable():
        raise Refusal(f"A context's id is at most {MAX_CONTEXT_CHARS} printable characters.")
    order: dict[str, Any] = {
        "goal": _text(message),
        "team": DEFAULT_TEAM,
        **fields,
        **({"team": visit.team} if visit.team else {}),
    }
    for part in _files(message):
        user = visit.token.user
        if name := MessageToDict(part.metadata).get("input"):
            kept = uploads.save_file(user=user, data=part.raw, name=part.filename)
            given = order.get("inputs")
            order["inputs"] = (given if isinstance(given, dict) else {}) | {str(name): {"upload": str(kept.pk)}}
        elif "upload" in order:
            raise Refusal("Send one zip to start from. Any other file needs `input`, an input's name, in its metadata.")
        else:
            order["upload"] = str(uploads.save(user=user, data=part.raw, name=part.filename).pk)
    run = visit.launch(order, key=key)
    if message.context_id:
        TaskContext.objects.get_or_create(run=run, defaults={"name": message.context_id})
    return run


def _answer(visit: Visit, run: Run, message: types.Message, fields: dict[str, Any]) -> None:
    user = visit.token.user
    if run.ended_at:
        raise HasEnded("This task has ended. Send a message without `taskId` to start another.")
    if (question := visit.questions_in(run).first()) is None:
        if not run.paused_until:
            raise Conflict("This task is not waiting for an answer of yours.")
    elif sent := _files(message):
        waiting.upload(user=user, question=question, name=sent[0].filename, content=sent[0].raw)
    else:
        reply = fields if "values" in fields else {"text": _text(message) or None, **fields}
        waiting.reply(user=user, question=question, **valid(ReplySerializer, reply))
    if run.paused_until:
        steering.resume(run=run)


def _text(message: types.Message) -> str:
    return "\n\n".join(part.text for part in message.parts if part.HasField("text"))


def _files(message: types.Message) -> list[types.Part]:
    return [part for part in message.parts if part.HasField("raw")]


def _fields(request: types.SendMessageRequest) -> dict[str, Any]:
    """From the request's metadata, the message's, and its data parts. A later one wins."""
    data = (part.data for part in request.message.parts if part.HasField("data"))
    fields: dict[str, Any] = {}
    for source in (request.metadata, request.message.metadata, *data):
        if not isinstance(value := MessageToDict(source), dict):
            raise Refusal("A data part must be a JSON object.")
        fields |= _with_whole_numbers(value)
    return fields


def _with_whole_numbers(value: Any) -> Any:
    """Protobuf makes a float of every number."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
