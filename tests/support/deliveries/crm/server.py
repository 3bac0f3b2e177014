"""A small CRM: add, search and remove contacts. It listens on 127.0.0.1:$PORT."""

import os
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from store import Contacts

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Contacts</title>
<style>body {{ max-width: 40rem; margin: 1rem auto; padding: 0 1rem; font: 1rem/2 system-ui, sans-serif; }}</style>
<main>
  <h1>Contacts</h1>
  <p role="status">{message}</p>
  <form method="post" action="/add">
    <label>Name <input name="name"></label> <label>Email <input name="email"></label> <button>Add contact</button>
  </form>
  <form><label>Find <input name="q"></label> <button>Search</button></form>
  <form method="post" action="/remove"><ul>{rows}</ul></form>
</main>
</html>
"""
ROW = '<li>{name}, {email} <button name="email" value="{email}">Remove</button></li>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/":
            self.send_error(404)
            return
        added = SimpleCookie(self.headers.get("Cookie", "")).get("added")
        self.show(200, f"Last added: {unquote(added.value)}" if added else "", dict(parse_qsl(url.query)).get("q", ""))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        if self.path == "/add":
            self.add(form.get("name", ""), form.get("email", ""))
        elif self.path == "/remove":
            self.server.contacts.remove(form.get("email", ""))
            self.go_home()
        else:
            self.send_error(404)

    def add(self, name, email):
        try:
            self.server.contacts.add(name, email)
        except ValueError as error:
            self.show(400, str(error))
        else:
            self.go_home(cookie=f"added={quote(name)}; Path=/; HttpOnly")

    def go_home(self, cookie=None):
        self.send_response(303)
        self.send_header("Location", "/")
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()

    def show(self, status, message, search=""):
        found = self.server.contacts.search(search)
        rows = "".join(ROW.format(name=escape(name), email=escape(email)) for name, email in found)
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGE.format(message=escape(message), rows=rows).encode())


def make_server(port, path):
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    server.contacts = Contacts(path)
    return server


if __name__ == "__main__":
    make_server(int(os.environ.get("PORT", "8000")), "contacts.db").serve_forever()
