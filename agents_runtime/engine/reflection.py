"""The end of a run, for a team that declares memory: the run becomes an episode, and its episodes become lessons."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from agents_runtime.core import events
from agents_runtime.core.errors import EndRun
from agents_runtime.core.journal import Entry, JournalLost
from agents_runtime.core.memory import Note
from agents_runtime.core.model import JsonSchema, Message
from agents_runtime.core.text import clip, printable
from agents_runtime.engine.order import Order
from agents_runtime.language import replies
from agents_runtime.language.bounds import RenderError
from agents_runtime.steps import remembering
from agents_runtime.steps.asking import NoUsableReply, Question, ask
from agents_runtime.steps.scope import Scope

STEP = ":reflection"
RUN_IMPORTANCE, LESSON_IMPORTANCE = 3, 7
LESSON_CHARS = 200
TOKENS_PER_LESSON = 150
MAX_EPISODES = 8
EPISODE_CHARS = (1_500, 400)  # the second is for a model that has no room for the first
MAX_SETBACKS = 3

logger = logging.getLogger(__name__)


async def reflect(order: Order, scope: Scope, outcome: str) -> None:
    """Never changes how the run ends. `outcome` says that in words."""
    scope.world.halt.forgive()
    scope = replace(scope, key=STEP, title="Reflection", people={})  # an ended run waits for nobody
    try:
        await _learn(order, scope, outcome)
    except (EndRun, RenderError) as error:
        cause = error.reason if isinstance(error, EndRun) else error  # a detail may quote money or a provider
        await scope.notify("cut", printable(f"Reflection was cut short ({cause}), which does not change the result."))
    except JournalLost:
        raise
    except Exception:
        logger.exception("The reflection of %s met a fault in the platform", order.team.name)
        await scope.notify("cut", "Reflection failed, which does not change the result.")


async def _learn(order: Order, scope: Scope, outcome: str) -> None:
    memory, recorder = order.team.memory, scope.world.recorder
    assert memory
    await remembering.keep(scope, "run", _as_episode(order, recorder.entries(), outcome))
    if memory.reflects is None:
        return
    episodes: dict[str, list[Note]] = {}
    for note in remembering.kept_in(recorder.entries()):
        if note.kind == "episode":
            episodes.setdefault(note.topic, []).append(note)
    most_lessons = memory.lessons.evaluate(scope.visible)
    # One call a topic, which sees no other topic's episodes.
    for index, topic in enumerate(list(episodes)[: memory.topics.evaluate(scope.visible)]):
        own = scope.item(index, {})
        try:
            lessons, _ = await ask(own, "lessons", _question(memory.reflects, episodes[topic], most_lessons))
        except NoUsableReply:
            continue  # each try has left a notice
        for number, text in enumerate(lessons):
            await remembering.keep(own, f"lesson{number}", Note("lesson", text, topic, importance=LESSON_IMPORTANCE))


def _as_episode(order: Order, entries: Sequence[Entry], outcome: str) -> Note:
    if order.acceptance:  # the evidence would show the buyer's hidden checks to the team's next run
        outcome = outcome.partition(". ")[0]
    entries = [] if order.is_closed else entries  # the buyer reads their memories, and a check can quote its command
    setbacks = [clip(each, 300) for each in dict.fromkeys(_setbacks(entries))][:MAX_SETBACKS]
    lines = [f"Goal: {clip(order.goal, 400)}", *setbacks, f"Ending: {clip(outcome, 500)}"]
    return Note("episode", printable("\n".join(lines)), importance=RUN_IMPORTANCE)


def _setbacks(entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        match entry.event:
            case events.Reviewed(verdict="returned") as review:
                yield f"{review.title} was sent back: {' '.join(review.reasons)}"
            case events.Checked(passed=False) as check if not check.step.startswith(":"):
                yield f"{check.title} failed its check: {check.output}"


def _question(role: str, episodes: Sequence[Note], most: int) -> Question[list[str]]:
    lesson: JsonSchema = {"type": "string", "maxLength": LESSON_CHARS}
    schema: JsonSchema = {
        "type": "object",
        "required": ["lessons"],
        "properties": {"lessons": {"type": "array", "items": lesson, "minItems": 1, "maxItems": most}},
    }
    weightiest = sorted(range(len(episodes)), key=lambda at: (episodes[at].importance, at))[-MAX_EPISODES:]

    def wording(chars: int) -> list[Message]:
        happened = "\n\n".join(clip(episodes[at].text, chars) for at in sorted(weightiest))
        request = f"Draw lessons from it, {most} at most. Each is one short sentence of advice for next time."
        return [Message("user", f"This is what happened:\n\n{happened}\n\n{request}")]

    wordings = [wording(chars) for chars in EPISODE_CHARS]
    return Question(role, wordings, partial(_lessons, schema), schema, 30 + TOKENS_PER_LESSON * most)


def _lessons(schema: JsonSchema, reply: str) -> list[str]:
    lessons = (printable(each).strip() for each in replies.read_json(reply, schema)["lessons"])
    return [each for each in dict.fromkeys(lessons) if each]
