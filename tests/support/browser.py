"""What a person does on several pages."""

import uuid
from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
NARROW, WIDE = ("dark", 375), ("light", 1280)


def sign_up(page):
    page.get_by_label("Email").fill(address := f"{uuid.uuid4().hex}@example.com")
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator("#balance")).to_have_text("$10.00 demo")
    return address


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
