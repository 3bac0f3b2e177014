import pytest

from marketplace.accounts import profiles
from marketplace.refusals import Refusal

ADA = {"handle": "ada", "name": "Ada Lovelace", "about": ""}


def test_a_profile_is_saved_tidied_and_changed(buyer):
    buyer.browser.post("/account/profile", {"handle": " @Ada-L ", "name": " Ada \n Lovelace", "about": "a\r\nb\0"})
    saved = profiles.of(buyer)
    assert (saved.handle, saved.name, saved.about) == ("ada-l", "Ada Lovelace", "a\nb\ufffd")
    for name in ("李雷", "Support Vector Studio", "Theo", "Мария"):
        assert profiles.save(user=buyer, **ADA | {"name": name}).pk == saved.pk


def test_bad_and_official_looking_names_are_refused_by_field(buyer):
    posing = ["Agent Store", "the ag3ntst0re team", "\u0410gentSt\u043ere", "Ágent\u200dStore", "Official Support"]
    refused = {
        "handle": ["", "a", "a" * 41, "a b", "-a", "a--b", "ü1", "a\0b", "admin", "agent-store", "built-in"],
        "name": ["", "…", "a" * 81, "a\0", "a\u202eb", "A buyer", *posing],
        "about": ["a" * 1_001],
    }
    for field, values in refused.items():
        for value in values:
            with pytest.raises(Refusal) as refusal:
                profiles.save(user=buyer, **ADA | {field: value})
            assert refusal.value.field == field, value


def test_a_taken_handle_keeps_what_was_typed(person, buyer):
    profiles.save(user=person(), **ADA)
    page = buyer.browser.post("/account/profile", ADA | {"handle": "ADA", "about": "<b>mine", "next": "/studio"})
    assert page.status_code == 409
    assert all(each in page.text for each in ("ada is taken", "&lt;b&gt;mine", 'value="/studio"'))


def test_next_leads_only_to_this_store(buyer):
    assert buyer.browser.post("/account/profile?next=/studio%3Fa=1", ADA).url == "/studio?a=1"
    for elsewhere in ("https://example.com", "//example.com", "/\\example.com", "javascript:1", "wallet", "/a\nb"):
        assert buyer.browser.post("/account/profile", ADA | {"next": elsewhere}).url == "/account/profile"
