"""Everything that the store holds about a person: what an export shows of it, and how a deletion erases it.

A test fails when a relation to a user or a party is in neither `HOLDINGS` nor `EXEMPT`. Only the fields that are named
are exported, so a new one stays out until someone decides.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.db.models import Model, QuerySet

from marketplace.accounts.models import ApiToken, Profile, User
from marketplace.bounties import posting
from marketplace.bounties.models import Bounty, Entry, Rule
from marketplace.catalog.models import Listing
from marketplace.contests.models import Contest
from marketplace.doors.models import TaskContext, UsedKey
from marketplace.improvements.models import Improvement
from marketplace.installs import services as installs
from marketplace.installs.models import Install
from marketplace.measurements import batches
from marketplace.measurements.models import Batch, StoredSuite
from marketplace.memories.models import Memory
from marketplace.moderation.models import Letter, Report
from marketplace.notifications.models import Endpoint, MailSettings
from marketplace.organisations.models import Invitation, Membership
from marketplace.personal_data import journals, teams
from marketplace.races.models import Race
from marketplace.ratings import services as ratings
from marketplace.ratings.models import Rating
from marketplace.runs import seats
from marketplace.runs.models import Run, Seat, Upload
from marketplace.skills.models import Release, SkillVersion
from marketplace.studio.models import Draft
from marketplace.triggers.models import Trigger
from marketplace.vault.models import ModelKey, SealedSecret

Rows = QuerySet[Any]


@dataclass(frozen=True)
class Holding:
    name: str  # of its file in the export
    model: type[Model]
    link: str  # the way from a row to the user, or to their party
    fields: str
    erase: Callable[[Rows], object] = QuerySet.delete

    def of(self, user: User) -> Rows:
        return self.model._default_manager.filter(**{self.link: user.party if self.link == "party" else user})


def _uninstall(rows: Rows) -> None:
    for install in rows:
        installs.remove(install)


def _unrate(rows: Rows) -> None:
    for rating in rows:
        ratings.remove(rating=rating)


def _take_back_replies(rows: Rows) -> None:
    rows.update(reply="", replied_at=None)


def _blank_contests(rows: Rows) -> None:
    """The rows stay, since they explain refunds in the ledger."""
    rows.update(reason="", answer="")


def _leave_seats(rows: Rows) -> None:
    for seat in rows.filter(runs__ended_at=None).distinct():
        seats.decline(user=seat.user, seat=seat)
    rows.update(user=None, declined=True)


def _withdraw_skills(rows: Rows) -> None:
    """One that somebody has taken stays, since their copy depends on whether it is taken down."""
    rows.filter(copies=None).delete()
    rows.filter(state=Release.State.APPROVED).update(state=Release.State.WITHDRAWN)


def _keep_amounts(rows: Rows) -> None:
    """They hold no name or text, and `audit` checks the ledger against them."""


def _erase_own_teams(rows: Rows) -> None:
    """An organisation's stay with it."""
    teams.erase(rows.filter(organisation=None))


# In the order of erasing: a row goes before those that it protects.
HOLDINGS = [
    Holding("profile", Profile, "user", "handle name about"),
    Holding("addresses", EmailAddress, "user", "email verified"),
    Holding("second-factors", Authenticator, "user", "type created_at last_used_at"),
    Holding("tokens", ApiToken, "user", "name scopes expires_at limit_micros created_at last_used_at"),
    Holding("idempotency-keys", UsedKey, "user", "key created_at"),
    Holding("task-contexts", TaskContext, "run__owner", "run name"),
    Holding("webhooks", Endpoint, "owner", "url topics disabled_for created_at"),
    Holding("mail-settings", MailSettings, "user", "on_end"),
    Holding(
        "triggers",
        Trigger,
        "owner",
        "name install__listing__slug goal inputs checks schedule time_zone mapping "
        "cap_micros monthly_cap_micros paused_for",
    ),
    Holding("secrets", SealedSecret, "owner", "host header saved_at"),
    Holding("model-keys", ModelKey, "owner", "url saved_at"),
    Holding("memberships", Membership, "user", "organisation__name role monthly_limit_micros created_at"),
    Holding("invitations-sent", Invitation, "sender", "organisation__name role created_at"),
    Holding("memories", Memory, "owner", "listing__slug kind topic name text importance used_at fades_at"),
    Holding("skills", SkillVersion, "owner", "name version content created_at"),
    Holding("published-skills", Release, "publisher", "name content licence state rejected_for", _withdraw_skills),
    Holding("improvements", Improvement, "owner", "id title suite__slug model cap_micros state record_json created_at"),
    Holding("drafts", Draft, "owner", "title text note saved_at"),
    Holding(
        "installs", Install, "party", "listing__slug version__number granted inputs cap_micros price_tag", _uninstall
    ),
    Holding("reports", Report, "reporter", "listing__slug cause text state created_at"),
    Holding("contests", Contest, "claimant", "side reason state answer created_at closed_at", _blank_contests),
    Holding("unsent-mail", Letter, "to", "subject body created_at"),
    Holding("ratings", Rating, "author", "listing__slug stars text created_at edited_at", _unrate),
    Holding("replies", Rating, "listing__owner", "listing__slug reply replied_at", _take_back_replies),
    Holding(
        "bounties",
        Bounty,
        "poster",
        "id title goal category sealed__checks reward_micros state delivery receipt created_at deadline closed_at",
        posting.erase,
    ),
    Holding("bounty-entries", Entry, "run__owner", "bounty run stake_micros is_forfeited", _keep_amounts),
    Holding(
        "bounty-rules",
        Rule,
        "owner",
        "listing__slug words category least_reward_micros cap_micros stake_micros monthly_budget_micros is_paused",
    ),
    Holding(
        "batches",
        Batch,
        "owner",
        "id measurement__version__listing__slug measurement__version__number measurement__suite__slug "
        "measurement__model cases cap_micros state detail created_at ended_at",
        batches.erase,
    ),
    Holding("suites", StoredSuite, "owner", "slug digest text__json created_at retired_at"),
    Holding("races", Race, "first__owner", "id first second created_at"),
    Holding(
        "runs",
        Run,
        "owner",
        "id version__listing__slug version__number goal cap_micros spent_micros status stop_reason detail verdict "
        "paid_micros pricing fee_micros continues parent hired_by upload created_at ended_at",
        journals.erase,
    ),
    Holding("seats", Seat, "user", "role title", _leave_seats),
    Holding("uploads", Upload, "owner", "id name note created_at"),
    Holding(
        "teams",
        Listing,
        "owner",
        "slug name visibility taken_down_for created_at "
        "pricing price_micros cover_micros royalty_asked_bps royalty_owed_bps",
        _erase_own_teams,
    ),
]

EXEMPT = {
    "accounts.User.party": "That row is exported as account.json, and blanked, since runs must have an owner.",
    "accounts.User_groups.user": "The store gives nobody a Django group.",
    "accounts.User_user_permissions.user": "The store gives nobody a Django permission.",
    "ledger.Wallet.party": "It is exported as the statement. The ledger is append-only, and holds no name or text.",
    "moderation.Action.operator": "The audit log cannot be changed, and names people only by number.",
    "organisations.Organisation.party": "That party is never a person's.",
    "personal_data.Erasure.user": "It is the deletion's own list of work, and goes when that is done.",
    "runs.Question.notified": "It only counts a day's e-mails, and points to the blanked row afterwards.",
}
