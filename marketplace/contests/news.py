"""What each side is told of a contest. Neither learns who the other is, or what they wrote."""

from agents_runtime.core.money import format_usd
from marketplace.contests import queries
from marketplace.contests.claims import Claim
from marketplace.contests.models import Contest
from marketplace.moderation import letters

_SALES = "/earnings/sales"


def of_opening(contest: Contest) -> None:
    news = f"A buyer has contested {_run(contest)}. Your share is taken back if an operator agrees with them."
    for earner in queries.earners(Claim.of(contest)):
        letters.post(earner, "A run that you earned from is contested", news, path=_SALES)


def of_decision(contest: Contest) -> None:
    claim, is_upheld = Claim.of(contest), contest.state == Contest.State.UPHELD
    has_paid_fees = claim.side is not Contest.Side.GUARANTOR
    purse = "the wallet that paid" if has_paid_fees else "your stake"
    outcome = f"{format_usd(contest.refunded_micros)} is back in {purse}." if is_upheld else "Nothing is refunded."
    own_page = _page_of(claim)
    yours = f"An operator has {contest.state} your contest of {_run(contest)}. {outcome}"
    letters.post(contest.claimant, f"Your contest was {contest.state}", yours, reason=contest.answer, path=own_page)

    if has_paid_fees:
        others, path = list(queries.earners(claim)), _SALES
        effect = "Your share of it is taken back." if is_upheld else "Your share of it stands."
    else:
        others, path, effect = [contest.run.owner], f"/runs/{contest.run_id}/receipt", "It costs you nothing."
    theirs = f"An operator has {contest.state} the {contest.side}'s contest of {_run(contest)}. {effect}"
    for other in others:
        letters.post(other, f"A contest was {contest.state}", theirs, reason=contest.answer, path=path)


def _page_of(claim: Claim) -> str:
    if claim.bounty:
        return f"/bounties/{claim.bounty.pk}/contest"
    return f"/runs/{claim.run.pk}/contest" if claim.is_buyers else f"/earnings/guarantees/{claim.run.pk}"


def _run(contest: Contest) -> str:
    """It names no team, since the creator of a hired one must not learn what the buyer was running."""
    return f"a run launched on {contest.run.created_at:%d %b %Y}"
