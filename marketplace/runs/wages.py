"""What an invited person is paid for answering a question."""

from agents_runtime.core.events import Answered, WagePaid
from agents_runtime.core.journal import Entry
from marketplace.earnings.models import Share
from marketplace.earnings.splits import Split
from marketplace.runs.models import Question


def split_of(question: Question) -> Split | None:
    """None unless an answer would be paid for. The share is the one that stood when the question was asked."""
    person = question.person
    if not question.wage_micros or person is None or person.pk == question.run.owner_id:
        return None
    return Split(earner=person.party_id, role=Share.Role.PERSON, share_bps=question.wage_share_bps)


def take_home_micros(question: Question) -> int:
    """What its person earns by answering: the wage, less the store's share."""
    split = split_of(question)
    return sum(micros for _, _, micros in split.divide(question.wage_micros)) if split else 0


def earned_by(answer: Entry, question: Question) -> list[Entry]:
    """The entry that pays for this answer, if it is due. Leaving a question to the team earns nothing."""
    assert isinstance(answer.event, Answered)
    if answer.event.text is None or split_of(question) is None:
        return []
    paid = WagePaid(step=question.step, role=question.playing, charged_micros=question.wage_micros)
    return [Entry(key=f"{question.step}:wage", event=paid)]
