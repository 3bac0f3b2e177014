"""The buyer's own check, run on the final files in a fresh sandbox. The team never sees it."""

import hashlib
from collections.abc import Mapping

from agents_runtime.core.events import Checked
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.text import well_formed
from agents_runtime.effects.world import World

TIMEOUT_S = 120
STEP = ":acceptance"  # no step's id can be this


async def accept(world: World, script: str, files: Mapping[str, bytes]) -> Checked:
    script = well_formed(script)
    key = f"{STEP}:{hashlib.sha256(script.encode()).hexdigest()[:16]}"
    command = Command(("bash", "-c", script), limits=SandboxLimits(timeout_s=TIMEOUT_S))
    about = Checked(step=STEP, title="Acceptance check", round=1, command=script, passed=False, output="")
    return await world.execute(key, command, files, about)
