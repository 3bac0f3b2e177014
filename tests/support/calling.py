"""The API as a program calls it, in this process."""

from django.test import Client

from marketplace.accounts import tokens


class Caller:
    def __init__(self, user, **terms):
        self.token = tokens.issue(user=user, **terms)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def send(self, method, path, body=None, *, key=None):
        """Bytes are sent as they are, and anything else as JSON."""
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        headers = {"Idempotency-Key": key} if key else {}
        given = {} if method == "GET" else {"data": body or {}, "content_type": kind}
        return getattr(self.client, method.lower())(f"/api/v1/{path}", headers=headers, **given)

    def __call__(self, method, path, body=None, **more):
        answer = self.send(method, path, body, **more)
        assert answer.status_code < 300, answer.text
        return answer.json() if answer.get("Content-Type") == "application/json" else answer.content

    def all(self, path):
        return self("GET", path)["results"]

    def refused(self, method, path, body=None, **more):
        """The status, the code and the field."""
        answer = self.send(method, path, body, **more)
        assert answer.status_code >= 400, answer.text
        self.message = answer.json()["error"]["message"]
        return answer.status_code, answer.json()["error"]["code"], answer.json()["error"]["field"]
