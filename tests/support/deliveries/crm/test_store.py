import unittest

from store import Contacts


class ContactsTest(unittest.TestCase):
    def setUp(self):
        self.contacts = Contacts(":memory:")
        self.contacts.add("Grace", "grace@example.com")
        self.contacts.add(" Ada ", "ADA@example.com")

    def test_contacts_are_tidied_and_listed_by_name(self):
        assert self.contacts.search() == [("Ada", "ada@example.com"), ("Grace", "grace@example.com")]

    def test_search_ignores_case(self):
        assert self.contacts.search("GRA") == [("Grace", "grace@example.com")]

    def test_a_removed_contact_is_gone(self):
        self.contacts.remove("grace@example.com")
        assert self.contacts.search() == [("Ada", "ada@example.com")]

    def test_an_address_is_kept_once(self):
        with self.assertRaisesRegex(ValueError, "already a contact"):  # noqa: PT027
            self.contacts.add("Another Ada", "ada@example.com")

    def test_a_contact_needs_a_name(self):
        with self.assertRaisesRegex(ValueError, "needs a name"):  # noqa: PT027
            self.contacts.add(" ", "nobody@example.com")
