"""What a reader is told of the difference between two versions."""

from difflib import SequenceMatcher

from django.template.loader import render_to_string

from agents_runtime.template import parse_team
from marketplace.catalog import changes, differences, publishing, services
from tests.support.listings import published
from tests.support.teams import team

FIRST = team("""
    - id: both
      steps:
        - {id: plan, role: writer, ask: old words}
        - {id: gone, role: critic, ask: x}
""") + "hosts: [old.example.com]\n"  # fmt: skip
SECOND = FIRST.replace("old", "<new>", 1).replace("old.", "new.").replace("You write.", "You rhyme.")


def page(*arguments, **keywords):
    return render_to_string("parts/version_changes.html", {"changes": changes.between(*arguments, **keywords)})


def test_changes_name_permissions_roles_steps_and_lines(person):
    creator = person()
    before, after = published(creator, FIRST), published(creator, SECOND + "licence: MIT\n")
    found = changes.between(None, before, after)
    assert [each.label for each in found.permissions_added] == ["Reach new.example.com"]
    assert [each.label for each in found.permissions_dropped] == ["Reach old.example.com"]
    assert found.groups == [
        changes.Group("Roles", [], [], ["writer"]),
        changes.Group("Steps", [], [], ["Plan"]),
        changes.Group("Details", ["Licence MIT"], [], []),
    ]
    assert (found.difference.added, found.difference.removed) == (4, 3)
    assert "&lt;new&gt; words" in page(None, before, after)


def test_lines_are_shown_only_to_one_who_may_read_both_versions(person):
    creator, stranger = person(), person()
    before, after = published(creator, FIRST + "prompts: closed\n"), published(creator, SECOND)
    assert "old words" not in page(stranger, before, after)
    assert "old words" not in page(stranger, None, before)
    assert "old words" in page(creator, before, after)
    assert "old words" in page(stranger, before, after, for_operator=True)


def test_notes_of_skipped_versions_are_shown_only_if_they_were_approved(person):
    creator = person()
    first = published(creator, FIRST)
    for notes in ("approved", "private", "newest"):
        last = services.add_version(first.listing, parse_team(f"{FIRST}# {notes}\n"), notes=notes)
        if notes != "private":
            publishing.submit(user=creator, version=last, visibility="public")
            publishing.approve(version=last)
    assert [each.notes for each in changes.between(person(), first, last).noted] == ["newest", "approved"]


def test_texts_made_to_be_slow_get_a_true_difference_for_bounded_work(monkeypatch):
    searched, search = [], SequenceMatcher.find_longest_match
    monkeypatch.setattr(SequenceMatcher, "find_longest_match", lambda *given: searched.append(1) or search(*given))
    old = [str(n) for n in range(3_000)]
    new = [line for each in old for line in (each, "x" + each)]
    lines = differences.between("\n".join(old), "\n".join(new)).lines
    assert len(searched) < 300
    assert [line.text for line in lines if line.kind != "removed"] == new
    assert differences.between("", "a\n" * 20_000).is_cut
