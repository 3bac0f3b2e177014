"""Contacts, kept in SQLite."""

import sqlite3
import threading


class Contacts:
    def __init__(self, path):
        self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._lock = threading.Lock()
        self._run("CREATE TABLE IF NOT EXISTS contacts (id INTEGER PRIMARY KEY, name TEXT, email TEXT UNIQUE)")

    def add(self, name, email):
        name, email = name.strip(), email.strip().lower()
        if not name or "@" not in email:
            raise ValueError("A contact needs a name and an e-mail address.")
        try:
            self._run("INSERT INTO contacts (name, email) VALUES (?, ?)", (name, email))
        except sqlite3.IntegrityError:
            raise ValueError(f"{email} is already a contact.") from None

    def remove(self, email):
        self._run("DELETE FROM contacts WHERE email = ?", (email,))

    def search(self, text=""):
        query = "SELECT name, email FROM contacts WHERE instr(lower(name || ' ' || email), lower(?)) ORDER BY name"
        return self._run(query, (text,))

    def _run(self, query, values=()):
        with self._lock:
            return self._database.execute(query, values).fetchall()
