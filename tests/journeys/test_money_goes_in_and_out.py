"""Top-up, paid run, earnings, payout and refund, on the real stack. The model is scripted, and Stripe is the fake."""

from playwright.sync_api import expect

from tests.support.browser import NARROW, WIDE, Person, launch
from tests.support.teams import team
from tests.support.waiting import until

TEAM = (
    team("- {id: verse, role: writer, ask: '{{ goal }}', writes: verse.md}", "dear-poet")
    + "title: Dear poet\nsummary: Verse.\n"
)


def test_from_a_top_up_to_a_payout_and_back(page, store, model):
    buyer, creator, operator = people = [Person(page.context.browser, store, look) for look in (NARROW, WIDE, WIDE)]
    store.customer(operator.address, "0", "--operator").close()
    model.script = lambda request: "Roses are red."
    slug = put_on_sale(store, creator, operator)

    buyer.page.goto(f"/teams/{slug}/launch")
    buyer.page.locator("#goal").fill("a poem for my sister")
    launch(buyer.page, cap="15.50")
    receipt = top_up(buyer)
    launch(buyer.page, cap="15.50")
    expect(buyer.page.locator("#outcome")).to_contain_text("Succeeded")

    creator.page.goto("/earnings")
    expect(creator.page.locator("#maturing")).to_have_text("$12.00")
    with store.database() as database:  # the holding period passes
        sold = "listing_id = (SELECT id FROM catalog_listing WHERE slug = %s)"
        database.execute(f"UPDATE earnings_sale SET matures_at = now() WHERE {sold}", [slug])
    pay_out(creator)

    buyer.page.reload()
    buyer.follow("Refund", exact=True)
    buyer.fill("What went wrong?", "It is one line long.")
    buyer.press("Contest the run")
    buyer.sees("Waiting for a decision")
    operator.page.goto("/operator/contests")
    operator.page.locator("a[href^='/operator/contests/']").first.click()
    operator.fill("Reason", "One line is not a poem.")
    operator.press("Refund the fees, $15.00")
    expect(operator.page.get_by_role("status")).to_contain_text("Refunded")

    buyer.page.goto(receipt)
    buyer.sees("$20.00 of it is unspent")
    buyer.press("Refund")
    buyer.sees("$20.00 has left the wallet", "Refunded")
    buyer.page.goto("/wallet/statement")
    buyer.sees("Top-up refunded", "Fee refunded")
    soon_shows(creator, "/earnings/payouts", "$12.00 reversed")

    audit = store.command("audit")
    assert (audit.returncode, "agrees with every run and payment" in audit.stdout) == (0, True), audit.stdout
    assert [person.errors for person in people] == [[], [], []]


def put_on_sale(store, creator, operator):
    with store.customer(creator.address, "0") as program:
        slug = program.save(TEAM)
        program.post(f"teams/{slug}/price", json={"pricing": "per_run", "price_micros": 15_000_000}).raise_for_status()
    creator.page.goto("/account/profile")
    creator.fill("Name", "Dear poet")
    creator.fill("Handle", "dear-poet")
    creator.page.get_by_label("Handle").press("Enter")
    expect(creator.page.get_by_role("status")).to_be_visible()
    creator.page.goto(f"/studio/teams/{slug}")
    creator.press("Submit version 1 as unlisted")
    expect(creator.page.get_by_role("main")).to_contain_text("Waiting for an operator")
    operator.approve("Dear poet, version 1", "verse.md")
    return slug


def top_up(buyer):
    """In a second tab, so that the first keeps what was typed. Returns the top-up's address."""
    with buyer.page.expect_popup() as opened:
        buyer.follow("Add credit")
    first, buyer.page = buyer.page, opened.value
    buyer.sees("Test checkout", "No real money moves")
    buyer.press("Continue to test checkout")
    buyer.press("Pay with a test card")
    buyer.sees("$20.00 was added")
    expect(buyer.page.locator("#balance")).to_have_text("$30.00 demo")
    second, buyer.page = buyer.page, first
    return second.url


def pay_out(creator):
    creator.page.goto("/accounts/reauthenticate/?next=/earnings")  # or a slow machine would be asked midway
    creator.fill("Password", "a long passphrase")
    creator.page.get_by_label("Password").press("Enter")
    creator.press("Set up payouts")
    creator.press("Complete test onboarding")
    creator.sees("Open your Stripe account")
    soon_shows(creator, "/earnings", "Amount to pay out")
    creator.press("Pay out")
    expect(creator.page.get_by_role("status")).to_contain_text("$12.00")
    soon_shows(creator, "/earnings/payouts", "Sent")


def soon_shows(person, path, text):
    """For what a sweeper does."""
    until(lambda: text in person.page.request.get(path).text())
    person.page.goto(path)
    person.sees(text)
