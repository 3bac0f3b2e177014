"""Drafts: starting, saving, trying and deleting them."""

from marketplace.catalog.services import save_private_team
from marketplace.studio import drafts


def test_editing_a_team_reopens_its_draft_and_keeps_unpublished_work(buyer, person):
    text = drafts.start(owner=person()).text
    listing = save_private_team(owner=buyer, template=text).listing
    address = f"/studio/teams/{listing.slug}/edit"
    assert address in buyer.browser.get("/studio").text
    assert person().browser.post(address).status_code == 404
    assert buyer.browser.get(address).status_code == 405
    assert buyer.browser.post(address).url == f"/studio/drafts/{buyer.drafts.get(listing=listing, text=text).pk}"

    save_private_team(owner=buyer, template=text + "# second\n")
    buyer.browser.post(address)
    draft = buyer.drafts.get()
    assert (draft.text, draft.revision) == (text + "# second\n", 2)
    assert "No changes" in buyer.browser.get("/studio").text

    drafts.save(draft=draft, text=text + "# mine\n", revision=2)
    save_private_team(owner=buyer, template=text + "# third\n")
    buyer.browser.post(address)
    assert buyer.drafts.get().text == text + "# mine\n"
