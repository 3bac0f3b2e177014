import re
import subprocess
import sys

from tests.support.commands import environment, model_settings
from tests.support.manual import DOCS, blocks

PAGES = [DOCS.parent / "README.md", *DOCS.glob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {"", *(re.sub(r"[^\w\- ]", "", each).lower().replace(" ", "-") for each in headings)}


def test_every_link_leads_somewhere_and_every_page_is_in_the_index():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w/.-]*\.md|(?=#))#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            assert anchor in anchors(page.parent / name if name else page), f"{page.name}: {name}#{anchor}"
    index = (DOCS / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if page.name != "README.md" and f"({page.name}" not in index] == []


def test_the_new_kind_of_step_in_the_architecture_works(model):
    team = "{format: 1, name: loud, roles: {a: {instructions: x}}, steps: [{id: s, shout: '{{ goal }}'}]}"
    use = f"from agents_runtime import api\nprint(api.run(api.team_from({team!r}), 'hello', cap=1).outputs)"
    argv = [sys.executable, "-c", blocks("architecture.md", "python")[0] + use]
    done = subprocess.run(argv, env=environment(**model_settings(model)), capture_output=True, text=True, check=False)
    assert done.stdout == "{'s': 'HELLO'}\n", done.stderr
