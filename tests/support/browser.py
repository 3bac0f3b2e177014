"""What a person does on several pages."""

import re
import uuid
from pathlib import Path

from playwright.sync_api import expect

from tests.support.mail import latest_link

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
_BLOCKED = re.compile(r"(inline|[Ee]valuat).*Content Security Policy")
NARROW, WIDE = ("dark", 375), ("light", 1280)


def errors_of(page):
    """A list that gains each error of a script, and whatever of the store's own its content policy blocks."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda said: errors.append(said.text) if _BLOCKED.search(said.text) else None)
    return errors


def sign_up(page):
    page.get_by_label("Email").fill(address := f"{uuid.uuid4().hex}@example.com")
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator("#balance")).to_have_text("$10.00 demo")
    return address


def sign_in(page, store, email):
    page.goto("/accounts/signup/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator("#balance")).to_be_visible()
    return store.customer(email)


def launch(page, cap="0.50"):
    page.get_by_label("Cap").fill(cap)
    page.get_by_role("button", name="Launch").click()


def is_accessible(page, looks=(NARROW, WIDE)):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme, width in looks:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    return True


class Person:
    """Someone with an account, and a browser of their own at one width."""

    def __init__(self, browser, store, look):
        scheme, width = self.look = look
        self.page = browser.new_page(base_url=store.url, color_scheme=scheme, viewport={"width": width, "height": 800})
        self.errors = errors_of(self.page)
        self.page.goto("/accounts/signup/")
        self.address = sign_up(self.page)
        self.page.goto(latest_link(store, self.address))
        self.press("Confirm")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name, *, exact=False):
        self.page.get_by_role("link", name=name, exact=exact).first.click()

    def fill(self, label, text):
        self.page.get_by_label(label).fill(text)

    def sees(self, *texts):
        for text in texts:
            expect(self.page.get_by_role("main")).to_contain_text(text)
        assert is_accessible(self.page, [self.look])

    def approve(self, name, evidence):
        self.page.goto("/")
        self.press("More")
        self.follow("Operator")
        self.sees(name)
        self.follow(name)
        self.sees(evidence)
        self.press("Approve")
        expect(self.page.get_by_role("status")).to_contain_text("pproved")
