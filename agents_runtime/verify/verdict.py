"""Judges the final files, each check in a fresh sandbox. docs/verdict.md gives the rules."""

from dataclasses import dataclass

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import Checked
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.core.text import clip
from agents_runtime.effects.world import World
from agents_runtime.verify.acceptance import NO_CHECKS, Acceptance
from agents_runtime.verify.buyers_checks import check_acceptance, check_sealed
from agents_runtime.verify.completeness import check_change, check_code, check_plan
from agents_runtime.verify.delivery import Delivery, Finding
from agents_runtime.verify.own_tests import check_own_tests
from agents_runtime.verify.regression import check_old_tests
from agents_runtime.verify.starting import check_start
from agents_runtime.verify.suites import Suite

__all__ = ["Delivery", "Judgement", "judge"]

EVIDENCE_CHARS = 700
SHOWN = 3


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: StopReason = StopReason.COMPLETED
    detail: str = ""


async def judge(world: World, delivery: Delivery, acceptance: Acceptance, sealed: Acceptance = NO_CHECKS) -> Judgement:
    has_checks = bool(acceptance or sealed)
    has_run_code = any(isinstance(entry.event, Checked) and entry.event.command for entry in world.recorder.entries())
    own: list[Finding] = []
    try:
        for check in (check_plan, check_code, check_start, check_old_tests, check_own_tests):
            own += filter(None, [await check(world, delivery)])
    except EndRun as ending:
        # A run that needed no sandbox until now was not refused for lacking one, so it does not fail for that here.
        if ending.reason is not StopReason.SANDBOX_UNAVAILABLE or has_run_code or has_checks:
            raise
        own.append(Finding(f"The code was not checked. {ending.detail}", is_fault=False))
    buyers = await check_acceptance(world, delivery.files, acceptance)
    buyers += await check_sealed(world, delivery.files, sealed)

    if refusals := [finding for finding in buyers if finding.is_fault]:
        others = [Finding(f"{len(refusals)} acceptance checks failed in all.")] * (len(refusals) > 1)
        faults = [refusals[0], *others, *(finding for finding in own if finding.is_fault)]
        return Judgement(Verdict.FAILED, StopReason.ACCEPTANCE_FAILED, _evidence(faults))
    if faults := [finding for finding in own if finding.is_fault]:
        return Judgement(Verdict.FAILED, StopReason.DELIVERY_FAULTY, _evidence(faults))
    if idle := check_change(delivery):
        return Judgement(Verdict.UNCHECKED, detail=_evidence([idle, *own]))
    if has_checks and not buyers:
        return Judgement(Verdict.VERIFIED, detail=_evidence(own))
    if own or buyers or not Suite.of(delivery.files).tests:
        return Judgement(Verdict.UNCHECKED, detail=_evidence([*buyers, *own]))
    return Judgement(Verdict.SELF_TESTED)


def _evidence(findings: list[Finding]) -> str:
    return "\n".join(list(dict.fromkeys(clip(finding.text, EVIDENCE_CHARS) for finding in findings))[:SHOWN])
