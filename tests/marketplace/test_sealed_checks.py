"""No door shows an entrant a bounty's checks, or its poster the files of an entry that is not paid."""

from django.utils import timezone

from agents_runtime.verify.acceptance import Acceptance
from marketplace.bounties import closing
from marketplace.runs import services, sharing
from marketplace.runs.models import JournalEntry
from marketplace.runs.orders import order_of
from tests.support.accounts import give_password, reauthenticate
from tests.support.bounties import enter, post, team_of
from tests.support.leaks import Notebook, equipped, secrets_in
from tests.support.sweeping import addresses_of, text_of
from tests.support.teams import team

CHECKS = Acceptance(
    rows=[{"run": "python main.py SECRET_argument", "stdin": "SECRET_typed", "expect": "SECRET_expected"}],
    commands=["cat main.py; python main.py SECRET_command"],
    tests={"test_SECRET_name.py": "import main\n\ndef test_it():\n    assert main.said == 'SECRET_test'\n"},
)
TEAM = team("- {id: one, role: writer, ask: '{{ goal }}', writes: main.py}") + "memory: {}\n"
PRYING = """\
import pathlib, sys  # UNPAID
said = [*sys.argv, *(path.name + path.read_text() for path in pathlib.Path().glob("test_*"))]
pathlib.Path("kept.txt").write_text(str(said))
print(said, file=sys.stderr)
"""


def everything_read_by(user, **known):
    addresses = addresses_of(known) - {"/healthz"}
    addresses.add(f"/teams/{known['slug']}/launch?again={known['run_id']}")
    addresses.add(f"/runs/{known['run_id']}/change?again={known['run_id']}")
    responses = {each: (user.api if each.startswith("/api/") else user.browser).get(each) for each in addresses}
    give_password(user)
    reauthenticate(user.browser)
    responses["/account/export"] = user.browser.post("/account/export")
    assert [address for address, response in responses.items() if response.status_code >= 500] == []
    return {address: text_of(response) for address, response in responses.items()}


def test_a_delivery_that_prints_the_checks_tells_nobody_anything(buyer, person, model):
    creator, bounty, memory = person(), post(buyer, checks=CHECKS), Notebook()
    listing = team_of(creator, TEAM)
    model.script = lambda request: PRYING
    run = equipped(enter(creator, bounty, listing=listing).run, memory)
    closing.decide(bounty=bounty, now=timezone.now())
    sharing.share(run=run)
    run.refresh_from_db()
    assert (run.stop_reason, bounty.is_open, len(memory.notes)) == ("acceptance_failed", True, 1)

    interrupted = enter(creator, bounty, listing=listing).run
    services.stop(run=interrupted)
    interrupted.refresh_from_db()
    more = {"cap_micros": 100_000}
    linked = [
        services.continue_run(run=interrupted, **more),
        services.fork(run=run, step="one", correction="Again.", **more),
        services.change(run=run, goal="More.", terms=order_of(run).terms, version=run.version, **more),
    ]
    assert [each.sealed for each in linked] == [None] * 3  # or each would be one more free guess

    stored = JournalEntry.objects.values_list("key", "event", "private")
    assert secrets_in(str([list(stored), memory.notes, [each.text for each in model.requests]])) == set()
    known = {"bounty_id": bounty.pk, "run_id": run.pk, "slug": listing.slug, "path": "main.py"}
    read = everything_read_by(creator, token=run.share_token, **known)
    assert {address: secrets_in(text) for address, text in read.items() if secrets_in(text)} == {}
    assert "The sealed checks did not all pass" in read[f"/runs/{run.pk}"]
    assert "UNPAID" in read[f"/runs/{run.pk}/download"]

    read = everything_read_by(buyer, **known)
    assert [address for address, text in read.items() if "UNPAID" in text or run.share_token in text] == []
    assert len(secrets_in(read[f"/bounties/{bounty.pk}"])) == len(secrets_in(read["/account/export"])) == 6
