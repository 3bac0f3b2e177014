"""The run page in a real browser, on the real stack. Only the model's replies are scripted."""

import threading
from itertools import pairwise
from urllib.parse import parse_qs, unquote, urlsplit
from xml.etree import ElementTree

from playwright.sync_api import expect

from agents_runtime.core.money import format_usd
from agents_runtime.language import diagrams
from agents_runtime.testing.model_server import Answer
from tests.support.browser import is_accessible, sign_in, sign_up
from tests.support.pages import STUDIO, studio_reply
from tests.support.teams import team

AWKWARD = [
    *('say "hi"', "it's", "a: b", "a; b", "[x] (y) {z}", "two\nlines", "记录开支", "<img src=x onerror=alert(1)>"),
    *("end", "class", "participant", "title x", "direction LR", "a --> b", "%% c", "#35;", "`tick`", "a|b", "\\", ""),
    *("*a* _b_ **c**", "$$x$$", "1. x", "- x", "a@{ b }", "fa:fa-car", "List~int~", "note", "a, b", "🙂", "click n1"),
]


def stage(page, step_id):
    return page.locator(f"[data-stage={step_id}]")


def test_from_the_live_diagram_to_a_shared_replay(page, model, store):
    pause = threading.Event()
    model.script = lambda request: Answer(studio_reply(request), pause=pause if "module:" in request.text else None)
    with sign_in(page, store, "follower@example.com") as customer:
        order = {"team": customer.save(STUDIO), "goal": "A greeter", "cap_micros": 500_000, "ask": True}
        run_id = customer.post("runs", json=order).json()["id"]
    page.goto(f"/runs/{run_id}")
    expect(stage(page, "tone")).to_have_attribute("data-state", "waiting")
    page.get_by_label("Your answer").fill("<i>Warm</i>")
    page.get_by_role("button", name="Send answer").click()
    expect(page.locator(".speech")).to_have_text(["<b>Which tone?</b>", "<i>Warm</i>"])

    expect(stage(page, "module").locator(".state")).to_have_text("3 at once")
    expect(page.locator(".lanes .live")).to_have_text(["Write a.py", "Write lib/b.py", "Write lib/c.py"])
    expect(stage(page, "planning")).to_have_attribute("data-state", "done")
    expect(stage(page, "research")).to_have_attribute("data-state", "skipped")
    expect(stage(page, "names")).to_have_count(0)
    expect(page.locator(".plan")).to_contain_text("lib/c.py")
    expect(page.get_by_role("link", name="Fork from here")).to_have_count(0)
    assert is_accessible(page)

    page.get_by_role("link", name="Documents").click()
    expect(page.get_by_role("heading", name="Scripted design")).to_be_visible()
    expect(page.locator(".document figure img")).to_be_visible()
    expect(page.locator("#versions")).to_contain_text("The design is clear.")
    assert is_accessible(page)
    pause.set()
    expect(page.get_by_role("link", name="Show the latest")).to_be_visible()

    page.get_by_role("link", name="Activity").click()
    expect(page.locator("#verdict")).to_contain_text("AgentStore's verdict")
    expect(stage(page, "polish")).to_contain_text("Skipped")
    expect(page.locator("#roles li")).to_have_text(
        [f"{role}{format_usd(200 * calls)}" for role, calls in [("Coder", 4), ("Planner", 2), ("Critic", 1)]]
    )
    links = page.get_by_role("link", name="Fork from here").all()
    assert {parse_qs(urlsplit(link.get_attribute("href")).query)["step"][0] for link in links} == {
        *("planning", "planning/plan", "code[0]/module", "code[1]/module", "code[2]/module", "extras/readme")
    }
    page.get_by_role("button", name="Extras").press("Enter")
    expect(page.locator(".entry:visible strong")).to_have_text(["Planner"])
    expect(page.locator("#chosen a")).to_have_attribute("href", f"/runs/{run_id}/fork?step=extras")
    page.get_by_role("button", name="Show all steps").click()

    page.get_by_role("link", name="Changes to a.py").last.click()
    expect(page.locator(".source del")).to_have_text("print(gret())")
    expect(page.locator(".source ins")).to_have_text("print(greet())")
    expect(page.locator("#versions .badge")).to_have_text(["Passed", "Failed"])
    assert is_accessible(page)

    page.get_by_role("link", name="Share").click()
    expect(page.get_by_text("Anyone with the link can see")).to_be_visible()
    page.get_by_role("button", name="Create a link").click()
    assert is_accessible(page)
    stranger = page.context.browser.new_page()
    stranger.goto(page.get_by_label("Link").input_value())
    expect(stage(stranger, "extras")).to_have_attribute("data-state", "done")
    expect(stranger.locator("#files a")).to_have_count(6)
    expect(stranger.locator("form, .fork, .money")).to_have_count(0)
    stranger.get_by_role("link", name="Changes to a.py").last.click()
    expect(stranger.locator(".source ins")).to_have_text("print(greet())")
    page.get_by_role("button", name="Stop sharing").click()
    expect(page.get_by_text("The link no longer works.")).to_be_visible()
    assert stranger.reload().status == 404


def test_the_feed_shows_what_a_check_saw_and_where_the_run_failed(page, store):
    steps = """
        - id: build
          title: "{{ goal }}"
          text: <h1>Scripted</h1>
          writes: index.html
          check: {run: "browse && false", browser: true, rounds: 0}
    """
    with sign_in(page, store, "looker@example.com") as customer:
        page.goto(f"/runs/{customer.launch(customer.save(team(steps)), '<img src=x>')}")
    expect(stage(page, "build")).to_have_attribute("data-state", "failed")
    expect(stage(page, "build").get_by_role("button")).to_have_text("<img src=x>")
    picture = page.locator("main img")
    picture.scroll_into_view_if_needed()
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_diagrams_are_drawn_whatever_their_labels_and_can_fetch_nothing(page, model, store):
    pairs = list(pairwise([*AWKWARD, AWKWARD[0]]))
    made = [
        diagrams.quadrant_chart(
            [{"name": name, "x": at % 11, "y": at // 3} for at, name in enumerate(AWKWARD)], 'a"', "end"
        ),
        diagrams.class_diagram([{"name": a, "fields": [a], "methods": [a], "uses": [b]} for a, b in pairs]),
        diagrams.sequence_diagram([{"sender": a, "receiver": b, "message": a} for a, b in pairs]),
        diagrams.flowchart([{"name": a, "needs": [b]} for a, b in pairs], "name", "needs"),
    ]
    elsewhere = f"{model.url}/picture.png"
    written = [
        "```mermaid\nquadrantChart\n  quadrant-2 Recipe Box: [0.2, 0.8]\n```",
        f'```mermaid\nflowchart LR\n  a@{{ img: "{elsewhere}" }} --> b["<img src={elsewhere}>"]\n```',
        f"![a picture]({elsewhere}) <img src={elsewhere}>",
    ]
    model.replies("\n\n".join(["# Scripted", *made, *written]))
    with sign_in(page, store, "reader@example.com") as customer:
        steps = "- {id: said, role: writer, ask: go}\n- {id: saved, text: '{{ said }}', writes: design.md}"
        run_id = customer.launch(customer.save(team(steps)))
        customer.result(run_id)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"/runs/{run_id}/documents")

    figures = page.locator(".document figure")
    expect(figures.locator("img, figcaption")).to_have_count(6)
    for index, source in enumerate(made):
        assert figures.nth(index).locator("img").count() == 1, source
        svg = ElementTree.fromstring(unquote(figures.nth(index).locator("img").get_attribute("src").partition(",")[2]))
        assert "记录开支" in "".join(svg.itertext())
    expect(figures.nth(4)).to_contain_text("could not be drawn")
    expect(figures.nth(4).locator("pre")).to_be_visible()
    assert [url for url in fetched if not url.startswith((store.url, "data:"))] == []

    light = figures.first.locator("img").get_attribute("src")
    page.emulate_media(color_scheme="dark")
    expect(figures.first.locator("img")).not_to_have_attribute("src", light)


def test_a_long_run_shows_its_latest_entries_and_the_rest_on_request(page, store, model):
    page.goto("/accounts/signup/")
    customer = store.customer(sign_up(page))
    said = "{instructions: x, replies: [{say: 'Turn {{ message | length }}'}]}"
    chat = "{members: [a, b], topic: t, max_turns: 280, patience: 0}"
    template = f"format: 1\nname: long\nroles: {{a: {said}, b: {said}}}\nsteps: [{{id: talk, chat: {chat}}}]"
    page.goto(f"/runs/{customer.result(customer.launch(customer.save(template)))['id']}")
    entries = page.locator("#activity[data-ended] > li")
    expect(entries).to_have_count(300)
    expect(entries.last).to_contain_text("ended after 280 turns")
    page.get_by_role("button", name="Show earlier activity").click()
    expect(entries).to_have_count(2 * 280 + 1)
    expect(page.locator("#earlier")).to_be_hidden()
