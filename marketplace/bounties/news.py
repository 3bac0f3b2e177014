"""Tells the poster and the entrants by e-mail. A letter holds none of the poster's words."""

from agents_runtime.core.money import format_usd
from marketplace.accounts.models import User
from marketplace.bounties import queries
from marketplace.bounties.models import Bounty
from marketplace.moderation import letters


def of_closing(bounty: Bounty) -> None:
    reward = format_usd(bounty.reward_micros)
    if bounty.winner:
        news = f"A delivery passed your checks, and the reward of {reward} is paid. Its files are ready."
        _tell(bounty.poster, bounty, "Your bounty has a winner", news)
    elif bounty.state == Bounty.State.EXPIRED:
        news = f"No delivery passed your checks in time. The reward of {reward} is back in your wallet."
        _tell(bounty.poster, bounty, "Your bounty has expired", news)
    for entrant in User.objects.filter(runs__bounty_entry__bounty=bounty).distinct():
        if bounty.winner and bounty.winner.run.owner_id == entrant.pk:
            share = format_usd(queries.share_micros(bounty.winner))
            subject, news = "Your team won a bounty", f"Its delivery was the first to pass. You earn {share}."
        else:
            subject = "A bounty that you entered has closed"
            news = "Another team was the first to pass." if bounty.winner else "Nobody was paid."
        _tell(entrant, bounty, subject, news + _of_stakes(entrant, bounty))


def of_takedown(bounty: Bounty) -> None:
    news = "The store has taken your bounty down."
    if not bounty.winner:
        news += f" The reward of {format_usd(bounty.reward_micros)} is back in your wallet."
    _tell(bounty.poster, bounty, "Your bounty was taken down", news, reason=bounty.taken_down_for)


def _of_stakes(entrant: User, bounty: Bounty) -> str:
    entries = list(bounty.entries.filter(run__owner=entrant))
    fates = {False: "is back in your wallet", True: "is forfeited, for a delivery that failed the checks"}
    totals = {lost: sum(each.stake_micros for each in entries if each.is_forfeited == lost) for lost in fates}
    return "".join(f" A stake of {format_usd(micros)} {fates[lost]}." for lost, micros in totals.items() if micros)


def _tell(user: User, bounty: Bounty, subject: str, news: str, *, reason: str = "") -> None:
    letters.post(user, subject, news, reason=reason, path=f"/bounties/{bounty.pk}")
