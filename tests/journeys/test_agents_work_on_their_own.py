"""Autopilot and the managed team, on the real stack. Only the model's replies are scripted."""

import json

from playwright.sync_api import expect

from tests.support.browser import is_accessible, launch, sign_up
from tests.support.teams import TIP_PROGRAM, schema_of
from tests.support.tools import move

CODE = "open('sum.txt', 'w').write(str(6 * 7))\nprint('<b>saved</b>')"


def autopilot(request):
    fields = schema_of(request)["properties"]
    if "plan" in fields:
        return json.dumps({name: ["Scripted step"] if name == "plan" else "Scripted criticism." for name in fields})
    if "tool" in fields:
        return move("finish", answer="Scripted answer.") if "Result of" in request.last else move("python", code=CODE)
    return json.dumps({"lessons": []})


def test_a_person_tries_the_example_of_autopilot_and_watches_it_use_a_tool(page, model):
    model.script = autopilot
    page.goto("/accounts/signup/")
    sign_up(page)
    page.get_by_role("link", name="Autopilot").click()
    expect(page.locator("#access")).to_contain_text("web_search: not set up")
    page.get_by_role("link", name="Try this example").click()
    expect(page.get_by_label("What do you want built?")).to_contain_text("ten primes")
    page.get_by_text("Who plays each role").click()
    expect(page.locator("[name=grant][value=web_search]")).to_be_disabled()
    page.locator("[name=grant][value=fetch]").check()
    page.get_by_label("These hosts").fill("https://a.test/")
    launch(page)
    expect(page.locator("#id_access_error")).to_contain_text("must be a host's name")
    expect(page.locator("[name=grant][value=fetch]")).to_be_checked()
    assert is_accessible(page)
    page.get_by_label("These hosts").fill("a.test")
    launch(page)

    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    expect(page.locator(".tool")).to_contain_text("<b>saved</b>")
    expect(page.locator(".milestone", has_text="Operator finished, after 1 move.")).to_have_count(1)
    expect(page.locator("#files a")).to_have_text(["REPORT.md", "sum.txt"])
    assert is_accessible(page)
    offered = next(each for request in model.requests if (each := schema_of(request)["properties"].get("tool")))["enum"]
    assert ("fetch" in offered, "http" in offered) == (True, False)


def test_a_manager_delegates_to_each_of_its_sub_teams(customer, model):
    moves = iter([move(name, task="Scripted task") for name in ("advisers", "programmers", "writers")])

    def script(request):
        if "You do no work yourself" in request.text:
            return next(moves, move("finish", answer="Scripted answer."))
        if "Python programs" in request.text:
            return f"```python\n{TIP_PROGRAM}```"
        words = f"Scripted words, number {len(model.requests)}."
        return json.dumps(dict.fromkeys(schema["properties"], words)) if (schema := schema_of(request)) else words

    model.script = script
    run_id = customer.launch("managed-team")
    result = customer.result(run_id)
    assert (result["status"], result["outputs"]["work"]["ended"]) == ("succeeded", "finished")
    assert list(result["files"]) == ["REPORT.md", "docs/decision.md", "docs/document.md", "main.py"]
    events = customer.read(f"runs/{run_id}/events")["results"]
    delegated = [each["data"]["to"] for each in events if each.get("name") == "task_delegated"]
    assert delegated == ["advisers", "programmers", "writers"]
