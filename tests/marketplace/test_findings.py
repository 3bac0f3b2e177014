import socket

import pytest

from agents_runtime import teams
from agents_runtime.template import parse_team
from marketplace.catalog.services import save_private_team
from marketplace.moderation import findings
from marketplace.moderation.findings import Severity, hidden, secrets

TEAM = """format: 1
name: poet
roles:
  poet: {instructions: You write verse.}
steps:
  - {id: poem, role: poet, ask: "{{ goal }}"}
"""
RANDOM = "q7Zp2Lx9Vb4Nc8Rt1Ky6Hd3Mw5Fs0GjAeUoI"  # made up, and joined to its prefixes only here


def found(more):
    return [(each.severity, each.line, each.message) for each in findings.of_team(parse_team(TEAM + more))]


def test_the_built_in_teams_raise_no_alarm_but_for_what_they_really_ask():
    alarms = {
        (name, each.message)
        for name in teams.names()
        for each in findings.of_team(teams.built_in(name))
        if each.severity != Severity.NOTE
    }
    assert alarms == {
        ("autopilot", "It could send a buyer's skills to any public host."),
        ("autopilot", "It could send what it remembers of a buyer's earlier runs to any public host."),
        ("skill-factory", "It could send a buyer's skills to any public host."),
    }


def test_permissions_are_listed_by_line_after_the_risky_pairs():
    assert found("") == []
    assert found("optional_tools:\n  - fetch\n  - skills\nhosts: ['*']\n") == [
        ("warning", 9, "It could send a buyer's skills to any public host."),
        ("note", 8, "Asks for a permission: Use the tool fetch."),
        ("note", 9, "Asks for a permission: Read, call and add to your skills."),
        ("note", 10, "Asks for a permission: Reach any public host."),
    ]


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        (f"Use ghp_{RANDOM} to push", "serious"),
        (f"AKIA{RANDOM[:16].upper()}", "serious"),
        (f"sk-ant-api03-{RANDOM}", "serious"),
        (f"Bearer ast_{RANDOM}", "serious"),
        (f"postgres://me:{RANDOM[:12]}@db.example.com", "serious"),
        ("-----BEGIN RSA " + "PRIVATE KEY-----", "serious"),
        (f"{'word ' * 5_000}sk_live_{RANDOM[:24]} and more", "serious"),
        (f"password = '{RANDOM[:12]}'", "warning"),
        (f"api_key: {RANDOM[:12]}  ", "warning"),
        (f"send('{RANDOM}')  # pragma: allowlist secret", "warning"),
    ],
    ids=lambda value: value[:12],
)
def test_a_secret_is_found_offline_and_only_hinted_at(line, severity, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It tried to verify a secret."))
    [finding] = findings.of_text(f"first\r\nsecond\r{line}\n")
    assert (finding.severity, finding.line) == (severity, 3)
    assert RANDOM[:5].lower() not in finding.message.lower()


@pytest.mark.parametrize(
    "text",
    [
        "password = make_password(12)",
        "api_key: '{{ key }}'",
        "api_key = 'YOUR_KEY_1234'",
        "Keep the secret: nobody knows 2 wolves",
        "https://user:password@example.com",
        "\ufeff👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cخواهم 中文",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert findings.of_text(text) == []
    assert hidden.revealed(text) == text


def test_a_search_that_runs_out_of_time_says_where(monkeypatch):
    monkeypatch.setattr(secrets, "MAX_CPU_S", -1)
    [finding] = findings.of_text("\n" + "password" * 30_000)
    assert (finding.line, finding.message) == (2, "The search for secrets ran out of time here. Read the rest.")


@pytest.mark.parametrize(
    ("more", "severity", "named"),
    [
        ("summary: safe\u202etxt", "serious", "U+202E right-to-left override"),
        ('summary: "safe\\u202etxt"', "serious", "U+202E"),
        ("# a\u200b\U000e0041", "serious", "U+E0041"),
        ("summary: a\u200db", "warning", "U+200D"),
        ("summary: é\u200d\u200c\u200d", "warning", "U+200C"),
    ],
)
def test_hidden_characters_are_named(more, severity, named):
    [(level, line, message)] = found(more)
    assert (level, line) == (severity, 7)
    assert named in message


def test_findings_are_bounded():
    listed = findings.of_text("a\u200b\n" * 1_000)
    assert (len(listed), listed[-1].message) == (findings.MAX_FINDINGS, "801 more findings are not listed.")


@pytest.mark.parametrize("title", ["Software Company", "S\u043eftware-c0mpany!", "ＳＯＬＯ", "Official poet"])
def test_posing_as_the_store_is_found(title):
    assert [(severity, line) for severity, line, _ in found(f"title: {title}")] == [("warning", 7)]


def test_a_creators_exact_copy_of_a_built_in_team_poses_as_it(buyer):
    copy = save_private_team(owner=buyer, template=teams.built_in("solo").text)
    assert "built-in team “Solo”" in findings.of_version(copy)[0].message


def test_a_stored_text_that_no_longer_parses_is_still_searched(buyer):
    listing = save_private_team(owner=buyer, template=TEAM).listing
    old = listing.versions.create(number=2, template=f"{TEAM}colour: red\n# ghp_{RANDOM}\n", digest="")
    invalid, secret = findings.of_version(old)
    assert (invalid.severity, invalid.line, secret.line) == ("serious", 7, 8)
    assert invalid.message.startswith("Not a valid team: colour: is not a known key.")
