"""Who pays for an attempt at a model call, and how much."""

from dataclasses import replace

from agents_runtime.core.events import CallOutcome, CallReserved, CallSettled
from agents_runtime.core.model import Completion, Prompt, estimate_tokens
from agents_runtime.core.money import Usage


def charge(
    call: CallReserved, outcome: CallOutcome, prompt: Prompt, text: str, ending: Completion | None
) -> CallSettled:
    """The buyer pays for real usage, or an estimate where it is unknown, and never more than was reserved."""
    usage = reported = (ending and ending.usage) or Usage()  # some servers report zeros beside a long answer
    guess = _estimate(call, prompt, text)
    if not usage.prompt_tokens:
        usage = replace(usage, input_tokens=guess.input_tokens)
    if not usage.output_tokens:
        used_all = ending is not None and ending.finish == "truncated"  # perhaps on reasoning, which is not in the text
        usage = replace(usage, output_tokens=call.max_output_tokens if used_all else guess.output_tokens)
    cost = call.price.cost_micros(usage)
    overran = usage.output_tokens > call.max_output_tokens or cost > call.reserved_micros
    return CallSettled(
        call=call.call,
        outcome=outcome,
        usage=usage,
        estimated=usage != reported,
        charged_micros=min(cost, call.reserved_micros),
        absorbed_micros=max(0, cost - call.reserved_micros),
        detail="The provider used more tokens than it was allowed." if overran else "",
    )


def failed(call: CallReserved, prompt: Prompt, text: str, detail: str) -> CallSettled:
    """A provider's fault is the platform's loss. A request that produced no text is taken to be unbilled."""
    usage = _estimate(call, prompt, text) if text else Usage()
    loss = call.price.cost_micros(usage)
    return CallSettled(
        call=call.call, outcome="failed", usage=usage, estimated=True, absorbed_micros=loss, detail=detail
    )


def lost(call: CallReserved) -> CallSettled:
    """So is a call that was open at a crash. Nothing is known of it, so it is booked at its worst case."""
    detail = "The worker ended during this call."
    return CallSettled(
        call=call.call, outcome="lost", estimated=True, absorbed_micros=call.reserved_micros, detail=detail
    )


def overrun_micros(settled: CallSettled) -> int:
    """What a provider billed beyond the reservation. It is not charged, but it does use up the cap."""
    return 0 if settled.outcome in ("failed", "lost") else settled.absorbed_micros


def _estimate(call: CallReserved, prompt: Prompt, text: str) -> Usage:
    return Usage(prompt.likely_tokens, min(estimate_tokens(text), call.max_output_tokens))
