"""Judges the final files, each check in a fresh sandbox."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from agents_runtime.core.events import ACCEPTANCE_STEP, Checked
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.text import clip, well_formed
from agents_runtime.effects.world import World
from agents_runtime.verify.acceptance import Acceptance

TIMEOUT_S = 120


@dataclass(frozen=True)
class Delivery:
    files: Mapping[str, bytes]
    planned: Collection[str]
    before: Mapping[str, bytes]  # the files that the run began with, if their tests must still pass


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: StopReason = StopReason.COMPLETED
    detail: str = ""


async def judge(world: World, delivery: Delivery, acceptance: Acceptance) -> Judgement:
    for script in map(well_formed, acceptance.commands):
        key = f"{ACCEPTANCE_STEP}:{hashlib.sha256(script.encode()).hexdigest()[:16]}"
        command = Command(("bash", "-c", script), limits=SandboxLimits(timeout_s=TIMEOUT_S))
        about = Checked(
            step=ACCEPTANCE_STEP, title="Acceptance check", round=1, command=script, passed=False, output=""
        )
        if not (checked := await world.execute(key, command, delivery.files, about)).passed:
            detail = f"The acceptance check failed: {clip(checked.output, 600)}"
            return Judgement(Verdict.FAILED, StopReason.ACCEPTANCE_FAILED, detail)
    return Judgement(Verdict.VERIFIED if acceptance.commands else Verdict.UNCHECKED)
