from django.urls import reverse

from agents_runtime.template.schema import json_schema


def test_anyone_can_fetch_the_schema(client, db):
    assert reverse("team-schema") == "/schema/team.json"
    assert client.get("/schema/team.json").json() == json_schema()
