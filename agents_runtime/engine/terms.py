"""What a buyer can set besides the team, the goal and the cap. The journal's first entry keeps it."""

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.events import FileRef
from agents_runtime.core.hiring import Work
from agents_runtime.core.tools import Grants
from agents_runtime.effects.calls import PaidReply
from agents_runtime.verify.acceptance import Acceptance


class Terms(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    inputs: dict[str, str] = {}  # one that is left out has the team's default
    checks: Acceptance = Acceptance()
    attended: bool = False  # whether the team may wait for an answer from the buyer
    people: dict[str, str] = {}  # role -> BUYER, or the e-mail address of the user who is invited to play it
    grants: Grants = Grants()
    shows_prompts: bool = False  # even closed ones, since whoever runs the team has its file. Never a buyer's to set.

    # For work on existing files, and for file inputs. They must already be in the run's Blobs.
    files: dict[str, FileRef] = {}
    earlier_goals: tuple[str, ...] = ()
    keep_old_tests: bool = True

    # For a fork.
    corrections: dict[str, str] = {}  # by the position of the step
    paid_replies: dict[str, PaidReply] = {}  # by the key of the call
    paid_hires: dict[str, Work] = {}  # by the key of the hire's ending
