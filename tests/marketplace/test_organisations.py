import uuid
from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from marketplace.catalog.services import save_private_team
from marketplace.ledger import queries as ledger
from marketplace.ledger.models import Transfer
from marketplace.ledger.services import move_demo_credit, wallet_of
from marketplace.organisations import invitations, queries, services
from marketplace.organisations.models import Invitation, Organisation
from marketplace.refusals import Conflict, Forbidden, Refusal, ShortWallet
from marketplace.runs import services as runs
from marketplace.runs import shared_wallets
from tests.support.accounts import give_password, reauthenticate
from tests.support.organisations import organisation
from tests.support.runs import audit, launch


@pytest.fixture
def member(person):
    return person()


@pytest.fixture
def acme(buyer, member):
    """Owned by `buyer`, who has put in 60 cents."""
    made = organisation(buyer, member)
    shared_wallets.contribute(by=buyer, organisation=made, amount_micros=600_000, nonce=uuid.uuid4())
    made.url = f"/organisations/{made.pk}"
    return made


def available(holder):
    return ledger.balance(wallet_of(holder.party)).available_micros


def page_of(user, acme):
    return f"{acme.url}/members/{acme.memberships.get(user=user).pk}"


def invite(owner, acme, address, **terms):
    return owner.browser.post(f"{acme.url}/invitations", {"email": address, "role": "member", **terms}, follow=True)


def test_creating_takes_a_confirmed_address_and_happens_once(buyer):
    assert "&lt;Acme&gt;" in buyer.browser.post("/organisations", {"name": " <Acme> "}, follow=True).text
    assert "already in" in buyer.browser.post("/organisations", {"name": "<Acme>"}).text
    assert "cannot be shown" in buyer.browser.post("/organisations", {"name": "a\0"}).text
    buyer.emailaddress_set.update(verified=False)
    assert buyer.browser.post("/organisations", {"name": "Other"}).status_code == 403
    assert [each.name for each in queries.owned_by(buyer)] == ["<Acme>"]


def test_only_the_confirmed_address_can_accept_and_only_once(buyer, acme, person, mailoutbox):
    guest = person()
    invite(buyer, acme, guest.email.upper(), limit="0.25")
    assert (mailoutbox[-1].to, "Acme" in mailoutbox[-1].body) == ([guest.email], False)
    accept = f"/organisations/invitations/{queries.invitations_from(acme).get().pk}/accept"
    assert person().browser.post(accept).status_code == 404
    guest.emailaddress_set.update(verified=False)
    assert "Acme" not in guest.browser.get("/organisations").text
    assert guest.browser.post(accept).status_code == 404
    guest.emailaddress_set.update(verified=True)
    assert "of $0.25 this month" in guest.browser.post(accept, follow=True).text
    buyer.browser.post(f"{page_of(guest, acme)}/remove")
    assert guest.browser.post(accept).status_code == 404


@pytest.mark.parametrize("how", ["expired", "withdrawn", "its sender stepped down"])
def test_an_invitation_ends(buyer, member, acme, person, how):
    guest = person()
    invitation = invitations.invite(by=buyer, organisation=acme, address=guest.email, role="owner")
    if how == "expired":
        Invitation.objects.update(expires_at=invitation.expires_at - invitations.LIFETIME)
    elif how == "withdrawn":
        buyer.browser.post(f"{acme.url}/invitations/{invitation.pk}/withdraw")
    else:
        buyer.browser.post(page_of(member, acme), {"role": "owner"})
        buyer.browser.post(page_of(buyer, acme), {"role": "member"})
    with pytest.raises(Conflict, match="no longer open"):
        invitations.accept(user=guest, invitation=invitation)


def test_an_owner_cannot_tell_whether_an_address_has_an_account(buyer, acme, person):
    guest = person()

    def told(address):
        return [str(each).replace(address, "") for each in invite(buyer, acme, address).context["messages"]]

    assert told(guest.email) == told("nobody@example.com")
    guest.browser.post(f"/organisations/invitations/{queries.invitations_to(guest).get().pk}/decline")
    assert (queries.invitations_to(guest).count(), queries.invitations_from(acme).count()) == (0, 2)


def test_invitations_are_bounded_and_forgotten(buyer, member, acme, monkeypatch):
    monkeypatch.setattr(invitations, "MAX_OPEN", 1)
    monkeypatch.setattr(invitations, "MAX_A_DAY", 2)
    assert "already a member" in invite(buyer, acme, member.email).text
    assert "not an e-mail address" in invite(buyer, acme, "a@example.com\nBcc: b@example.com").text
    assert "too large" in invite(buyer, acme, "a@example.com", limit="9999999").text
    assert "owner or member" in invite(buyer, acme, "a@example.com", role="king").text
    invite(buyer, acme, "a@example.com")
    assert "already invited" in invite(buyer, acme, "a@example.com").text
    assert "Withdraw one first" in invite(buyer, acme, "b@example.com").text
    invitations.withdraw(by=buyer, invitation=queries.invitations_from(acme).get())
    invitations.forget_ended()
    assert "in a day" in invite(buyer, acme, "b@example.com").text
    Invitation.objects.update(expires_at=timezone.now() - timedelta(days=2))
    invitations.forget_ended()
    assert not Invitation.objects.exists()


def test_there_is_always_an_owner(buyer, member, acme):
    assert "needs an owner" in buyer.browser.post(page_of(buyer, acme), {"role": "member"}).text
    assert "needs an owner" in buyer.browser.post(f"{acme.url}/leave", follow=True).text
    buyer.browser.post(page_of(member, acme), {"role": "owner"})
    mine, theirs = acme.memberships.get(user=buyer), acme.memberships.get(user=member)
    services.set_terms(by=member, membership=mine, role="member", monthly_limit_micros=None)
    with pytest.raises(Forbidden):  # the other of two owners who demote each other at once
        services.set_terms(by=buyer, membership=theirs, role="member", monthly_limit_micros=None)
    assert "You have left" in buyer.browser.post(f"{acme.url}/leave", follow=True).text
    assert list(acme.memberships.values_list("user", "role")) == [(member.pk, "owner")]


def test_a_member_cannot_do_an_owners_work(buyer, member, acme):
    for address in (page_of(member, acme), f"{page_of(buyer, acme)}/remove", f"{acme.url}/close"):
        assert member.browser.post(address, {"role": "owner", "name": "Acme"}).status_code == 404
    with pytest.raises(Forbidden):
        shared_wallets.remove_member(by=member, membership=acme.memberships.get(user=buyer))


def test_credit_is_moved_once_and_never_minted(buyer, acme):
    form = {"amount": "0.30", "nonce": uuid.uuid4()}
    for _ in range(2):
        assert buyer.browser.post(f"{acme.url}/credit", form).status_code == 302
    for amount, cause in [("0.11", "has $0.10 available"), ("0", "above $0"), ("-1", "not an amount")]:
        assert cause in buyer.browser.post(f"{acme.url}/credit", {"amount": amount}).text
    assert (available(buyer), available(acme), audit()) == (100_000, 900_000, [])
    changes = [[line.available for line in ledger.statement(wallet_of(each.party))] for each in (buyer, acme)]
    assert changes == [[-300_000, -600_000, 1_000_000], [300_000, 600_000]]


def test_the_database_refuses_an_overdraft_and_real_money_stays_put(buyer, acme, settings):
    move = Transfer.objects.get(kind="demo_move")
    with pytest.raises(IntegrityError, match="demo credit that is there"), transaction.atomic():
        Transfer.objects.create(
            key="k", kind=move.kind, source=move.source, destination=move.destination, amount_micros=400_001
        )
    Transfer.objects.create(
        key="astray", kind="release", source=move.source, destination=move.destination, amount_micros=1
    )
    assert audit() == [
        "The transfer astray leaves its wallet, as none of its kind may.",
        "A transfer of the kind release goes from available to available, which is not its route.",
    ]
    settings.LOCAL_MODE = False
    with pytest.raises(Refusal, match="Only demo credit"):
        move_demo_credit(
            source=wallet_of(buyer.party), destination=wallet_of(acme.party), amount_micros=1, reference="r"
        )


def test_an_owner_sets_a_limit_and_sees_amounts_and_teams_but_no_goal(buyer, member, acme):
    buyer.browser.post(page_of(member, acme), {"role": "member", "limit": "0.15"})
    assert 'value="0.15"' in buyer.browser.get(page_of(member, acme)).text
    run = launch(member, goal="a private matter", organisation=acme)
    with pytest.raises(ShortWallet, match="monthly limit"):
        launch(member, organisation=acme)
    launch(buyer, cap_micros=70_000, organisation=acme)
    assert "$0.10 of $0.15 this month" in buyer.browser.get(f"{acme.url}/members").text
    assert "$0.07" not in member.browser.get(f"{acme.url}/members").text
    statement = buyer.browser.get(f"{acme.url}/statement")
    lines = [(line.member, line.team, line.transfer.available) for line in statement.context["lines"]]
    team = run.version.listing.title
    assert lines == [(buyer.email, team, -70_000), (member.email, team, -100_000), (buyer.email, "", 600_000)]
    assert ("a private matter" in statement.text, str(run.pk) in statement.text) == (False, False)
    assert buyer.browser.get(f"/runs/{run.pk}").status_code == 404


def test_removing_a_member_stops_only_their_runs_on_that_wallet(buyer, member, acme):
    started = [launch(member, organisation=acme), launch(member), launch(buyer, organisation=acme)]
    buyer.browser.post(f"{page_of(member, acme)}/remove")
    for run in started:
        run.refresh_from_db()
    assert [run.status for run in started] == ["stopped", "queued", "queued"]
    assert (available(acme), audit()) == (500_000, [])
    assert member.browser.get(acme.url).status_code == 404
    assert member.email not in buyer.browser.get(f"{acme.url}/statement").text.split("<tbody>")[-1]


def test_closing_waits_for_runs_and_returns_the_credit(buyer, member, acme):
    template = (
        "format: 1\nname: ours\ntitle: Our team\nroles: {a: {instructions: x}}\nsteps: [{id: s, role: a, ask: go}]"
    )
    version = save_private_team(owner=member, template=template, organisation=acme)
    assert "Our team" in buyer.browser.get(acme.url).text
    run = runs.launch(user=member, version=version, goal="a goal", cap_micros=100_000, organisation=acme)
    give_password(buyer)
    close = f"{acme.url}/close"
    assert buyer.browser.post(close, {"name": "Acme"}).url.startswith("/accounts/reauthenticate/")
    reauthenticate(buyer.browser)
    assert "have not ended (1)" in buyer.browser.post(close, {"name": "Acme"}).text
    runs.stop(run=run)
    assert "nothing was closed" in buyer.browser.post(close, {"name": "Acne"}).text
    assert "Acme is closed" in buyer.browser.post(close, {"name": "Acme"}, follow=True).text
    assert (available(buyer), available(acme), audit()) == (1_000_000, 0, [])
    assert not Organisation.objects.filter(name="Acme").exists()
    assert [member.browser.get(page).status_code for page in (acme.url, f"/runs/{run.pk}/receipt")] == [404, 200]
