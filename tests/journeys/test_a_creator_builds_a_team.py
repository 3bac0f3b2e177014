"""The studio in a real browser, on the real stack. Only the test run's replies are scripted."""

from playwright.sync_api import expect

from agents_runtime.template import parse_team
from tests.support.browser import is_accessible, launch, sign_up

TYPED = """\
# Written by hand
format: 1
name: poet   # spaced out
roles:
  poet: {instructions: Short, plain words}
  critic: &strict {instructions: Be strict.}
  judge: *strict
steps:
  # The first draft
  - id: verse
    role: poet
    ask: >-
      A verse about
      {{ goal }}
    max_tokens: 200
"""
COMPLETED = TYPED + '    writes: "{{ goal }}.txt"\nprompts: closed'


def text_of(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the YAML").click()
    return download.value.path().read_text(encoding="utf-8")


def show(page, view):
    page.get_by_role("tab", name=view).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def is_saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")
    return True


def complete(page, typed, offered):
    """Returns what the editor says of the offer."""
    page.keyboard.insert_text(typed)
    page.keyboard.press("Control+Space")
    expect(page.get_by_role("option", selected=True)).to_contain_text(offered)
    description = page.locator(".cm-completionInfo").inner_text()
    page.get_by_role("option", selected=True).click()
    return description


def test_a_creator_edits_tries_and_never_loses_a_draft(page, model):
    page.goto("/accounts/signup/")
    sign_up(page)
    page.goto("/studio")
    press(page, "New team")
    expect(page.locator("#diagram .stage-name")).to_have_text(["Outline", "Write"])
    address = page.url

    write_yaml(page)
    use_the_form(page)
    lose_the_connection(page)
    clash_with_another_tab(page, address)

    # Neither trial waits for the save.
    show(page, "Form")
    page.locator("#diagram").get_by_role("button", name="Verse").click()
    page.get_by_role("textbox", name="Prompt", exact=True).fill("A <b>haiku</b> about {{ goal }}")
    show(page, "Dry run")
    expect(page.locator("#dry-report")).to_contain_text("reached the end after 2 calls to the stand-in model")
    page.get_by_label("Request", exact=True).fill("rain")
    press(page, "Dry-run again")
    expect(page.locator("#dry-report")).to_contain_text("A <b>haiku</b> about rain")
    assert is_accessible(page)
    assert model.requests == []

    model.script = lambda request: "Soft rain."
    show(page, "Form")
    page.get_by_label("README").fill("word " * 2_000)  # in a large file, a field waits for a pause in the typing
    show(page, "Form")
    page.get_by_role("textbox", name="Prompt", exact=True).fill("A sonnet about {{ goal }}")
    press(page, "Test run")
    page.locator("#goal").fill("snow")
    launch(page)
    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    assert sorted(request.last.splitlines()[0] for request in model.requests) == ["A sonnet about snow", "snow"]
    page.goto(address)
    expect(page.locator(".test-run")).to_contain_text("snow")

    page.get_by_label("Title", exact=True).fill("Last words")
    page.get_by_role("link", name="Publish").click()
    page.wait_for_url("**/publish")
    expect(page.get_by_role("main")).to_contain_text("Last words")


def write_yaml(page):
    show(page, "YAML")
    page.get_by_role("textbox", name="Team file").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("# far more than is drawn\n" * 300)
    expect(page.locator(".cm-gap").first).to_be_attached()
    page.keyboard.insert_text("# two\n# lines")
    assert text_of(page) == "# far more than is drawn\n" * 300 + "# two\n# lines"
    page.get_by_role("textbox", name="Team file").press("Control+A")
    page.keyboard.insert_text(TYPED.replace("role: poet", "role: peot"))
    problem = page.locator("#problem-list").get_by_role("button")
    expect(problem).to_contain_text("Did you mean 'poet'?")
    expect(page.locator(".cm-lintRange-error").last).to_contain_text("peot")
    expect(page.locator("#diagram .stage-name")).to_have_text(["Outline", "Write"])
    assert is_accessible(page)
    press(page, "Test run")
    expect(page.locator("#action-trouble")).to_have_text("Correct the problems before a test run.")

    problem.click()
    page.keyboard.press("Shift+End")
    assert complete(page, "role: p", "poet") == "Short, plain words"
    page.keyboard.press("Control+End")
    assert "file" in complete(page, "    wri", "writes")
    complete(page, '"{{ go', "goal")
    page.keyboard.insert_text(' }}.txt"\n')
    complete(page, "prom", "prompts")
    complete(page, "cl", "closed")
    expect(page.locator("#closed-warning")).to_contain_text("a model can echo them")
    expect(page.locator("#diagram .stage-name")).to_have_text(["Verse"])
    assert text_of(page) == COMPLETED


def use_the_form(page):
    show(page, "Form")
    page.get_by_label("Title", exact=True).fill("no")
    page.get_by_label("Summary").fill("3.10")
    page.get_by_label("Tags").fill("null, verse")
    added = 'title: no\nsummary: 3.10\ntags: ["null", verse]\n'
    assert text_of(page) == COMPLETED.replace("roles:", f"{added}roles:") + "\n"

    page.get_by_label("Role name").first.fill("bard")
    page.get_by_label("Kind of step to add").select_option("parallel")
    press(page, "Add a step")
    press(page, "Move group up")
    page.get_by_role("button", name="Move verse into the group above").press("Enter")
    page.get_by_role("button", name="Move verse up").press("Enter")
    press(page, "Remove the step verse")
    press(page, "Undo")
    expect(page.locator("#diagram .stage-name")).to_have_text(["Group", "Verse", "Step"])
    page.locator("#diagram").get_by_role("button", name="Verse").click()
    expect(page.get_by_text("Also has max_tokens.")).to_be_visible()
    assert is_accessible(page)

    team = parse_team(text_of(page))
    verse = team.steps[0].parallel[0]
    assert (team.title, team.summary, team.tags) == ("no", "3.10", ("null", "verse"))
    assert (verse.role, verse.max_tokens, team.roles["bard"].instructions) == ("bard", 200, "Short, plain words")
    assert "# The first draft\n      - id: verse" in team.text
    assert "  judge: *strict\n" in team.text


def lose_the_connection(page):
    """The save arrives and its answer does not, which must not look like another tab's work."""
    assert is_saved(page)
    page.route("**/save", lambda route: (route.fetch(), route.abort()))
    page.get_by_label("Title", exact=True).fill("Unanswered")
    expect(page.locator("#save-trouble")).to_contain_text("cannot be reached")
    with page.expect_event("dialog") as warning:
        page.evaluate("setTimeout(() => location.reload())")
    warning.value.dismiss()
    page.get_by_label("Title", exact=True).fill("Back online")
    page.unroute_all(behavior="wait")
    assert is_saved(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Back online")


def clash_with_another_tab(page, address):
    with page.expect_popup() as popup:
        page.evaluate("address => { open(address) }", address)
    other = popup.value
    other.get_by_label("Title", exact=True).fill("Theirs")
    expect(other.get_by_role("heading", level=1)).to_have_text("Theirs")

    page.get_by_label("Title", exact=True).fill("Mine")
    expect(page.locator("#clash mark")).to_have_text(["title: Mine", "title: Theirs"])
    assert is_accessible(page)
    press(page, "Go on with this tab's text")
    expect(page.get_by_role("heading", level=1)).to_have_text("Mine")

    other.get_by_role("link", name="Publish").click()  # it has nothing unsaved, but no longer shows the stored text
    press(other, "Go on with the other tab's text")
    expect(other.get_by_label("Title", exact=True)).to_have_value("Mine")
    assert is_saved(other)
    other.goto("/studio")
    expect(other.locator(".studio-list a")).to_have_text(["Mine", "Theirs"])
    assert is_accessible(other)
    other.close()
