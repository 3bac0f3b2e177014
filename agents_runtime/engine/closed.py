"""How a run whose prompts are closed ends, as its buyer reads it. `effects.veil` does the same for its events."""

from collections.abc import Mapping
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine.order import Order
from agents_runtime.steps.act import Act
from agents_runtime.steps.ask import Ask
from agents_runtime.steps.base import Step
from agents_runtime.steps.chat import Chat
from agents_runtime.steps.for_each import ForEach
from agents_runtime.steps.hire import Hire
from agents_runtime.steps.repeat import Repeat
from agents_runtime.steps.role_play import RolePlay
from agents_runtime.steps.roles import Role
from agents_runtime.steps.sequence import InOrder

# The details of these are in the platform's words, or in ones that the creator wrote for the buyer.
_TOLD_IN_FULL = {
    StopReason.STOPPED,
    StopReason.AWAITING_ANSWER,
    StopReason.CAP_REACHED,
    StopReason.TIME_LIMIT,
    StopReason.SANDBOX_UNAVAILABLE,
    StopReason.PLATFORM_FAULT,
    StopReason.GAVE_UP,
}
_CAUSES = {
    StopReason.PROVIDER_DOWN: "The model's provider stayed down.",
    StopReason.PROVIDER_REFUSED: "The model's provider refused a call.",
    StopReason.CONTEXT_OVERFLOW: "A prompt is too long for the model. A shorter request or fewer files may fit.",
    StopReason.UNUSABLE_REPLY: "A role gave no usable reply.",
    StopReason.CHECK_FAILED: "The work did not pass one of the team's checks.",
    StopReason.REVIEW_REJECTED: "The work did not pass one of the team's reviews.",
    StopReason.FILE_CONFLICT: "Steps that ran at the same time disagree about a file.",
    StopReason.TEMPLATE_ERROR: "The team has a fault that its creator must mend.",
    StopReason.LIMIT_REACHED: "The run reached one of the store's limits.",
}


def detail(order: Order, ending: EndRun) -> str:
    if not order.is_closed or ending.reason in _TOLD_IN_FULL:
        return ending.detail
    return f"{_CAUSES.get(ending.reason, 'The team failed.')} The details are closed, like this team's prompts."


def outputs(order: Order, values: Mapping[str, Any]) -> dict[str, Any]:
    """Of a closed team, only what models and people said. Any other output may be a prompt or a fact."""
    steps = [step for step in order.team.walk() if step.id in values]
    if not order.is_closed:
        return {step.id: values[step.id] for step in steps}
    said = {step.id: _said(step, values[step.id], order.team.roles) for step in steps}
    return {name: output for name, output in said.items() if output is not None}


def _said(step: Step, output: Any, roles: Mapping[str, Role]) -> Any:
    if output is None:
        return None
    by_rule = {name for name in step.speakers if roles[name].replies}
    match step:
        case Ask() if not by_rule:
            return output
        case Act() if not by_rule:
            return {name: output[name] for name in ("answer", "ended")}
        case RolePlay() if not by_rule:
            return {name: output[name] for name in ("messages", "pairs", "reason", "counts")}
        case Chat():
            scripted = {each.name for each in step.chat.members if not each.role or each.role in by_rule} | by_rule
            return [{"role": each["role"], "text": each["text"]} for each in output if each["role"] not in scripted]
        case Hire():
            return {name: output[name] for name in ("ok", "failed", "team", "verdict", "outputs", "files")}
        case InOrder():
            return _said(step.steps[-1], output, roles)
        case ForEach() | Repeat():
            return [_said(step.steps[-1], each, roles) for each in output]
    return None
