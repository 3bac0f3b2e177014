"""A poster, a creator who enters by hand and one who has a rule, on the real stack. Only the model is scripted."""

import io
import uuid
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import NARROW, WIDE, Person
from tests.support.teams import team

RIGHT = "import sys\nprint(int(sys.argv[1]) * int(sys.argv[2]) if sys.argv[1:] else 'usage: main.py A B')\n"


def team_named(name):
    return team(f"- {{id: code, role: writer, ask: '{name}: {{{{ goal }}}}', writes: main.py}}", name)


def test_the_first_delivery_to_pass_is_paid(page, store, model):
    poster, winner = Person(page.context.browser, store, WIDE), Person(page.context.browser, store, NARROW)
    model.script = lambda request: RIGHT if "careful:" in request.text else "print('a guess')\n"
    with store.customer(winner.address, "0") as program:
        program.save(team_named("careful"))

    with store.customer(f"{uuid.uuid4().hex}@example.com") as rival:
        rule = {"words": "multiplies", "cap_micros": 50_000, "stake_micros": 70_000, "monthly_budget_micros": 500_000}
        rival.post("bounties/rules", json={"team": rival.save(team_named("hasty")), **rule}).raise_for_status()

        poster.follow("Bounties")
        poster.follow("Post a bounty")
        poster.fill("Title", "A multiplier")
        poster.fill("The job", "Write main.py, which multiplies its two arguments and prints the product.")
        poster.fill("Run this", "python main.py 617 1009")
        poster.fill("Expect that", "622553")
        poster.fill("Reward", "5")
        poster.sees("If none passes in time, it all comes back")
        poster.press("Post, and put the reward in escrow")
        expect(poster.page.locator("#balance")).to_have_text("$5.00 demo")
        expect(poster.page.locator("#entries")).to_contain_text("Failed the checks")

        winner.follow("Bounties")
        winner.follow("A multiplier")
        winner.fill("Stake (optional)", "0.25")
        winner.sees("If it wins, you earn $4.00", "$0.07 staked")
        winner.press("Enter")
        poster.sees("Your delivery", "Won", "$0.07 stake forfeited", "$0.25 stake returned")
        assert rival.read("bounties/entered")["results"][0]["is_forfeited"]

    with poster.page.expect_download() as download:
        poster.follow("Download zip")
    assert zipfile.ZipFile(io.BytesIO(Path(download.value.path()).read_bytes())).read("main.py").decode() == RIGHT
    expect(winner.page.locator("#entries")).to_contain_text("Won")
    winner.follow("Your run of")
    expect(winner.page.get_by_role("main")).to_contain_text("the bounty's checks pass")
    assert [each for each in (winner.page.content(), *(r.text for r in model.requests)) if "622553" in each] == []
    assert poster.errors + winner.errors == []
