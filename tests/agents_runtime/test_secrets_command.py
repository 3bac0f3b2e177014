import base64
import io

import pytest

from agents_runtime.cli import main
from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.tools import keyring
from agents_runtime.tools.scrubbing import Scrubber
from agents_runtime.tools.secrets import Secret, on_this_machine

KEY = "sk-0123456789"


@pytest.fixture
def secrets(monkeypatch, capsys):
    def command(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status, said = main(["secrets", *arguments]), "".join(capsys.readouterr())
        assert KEY not in said
        return status, said

    return command


def test_a_secret_is_set_from_standard_input_kept_encrypted_and_deleted(secrets):
    assert "No secrets" in secrets()[1]
    secrets("set", "api.test", "--header", "X-Api-Key", typed="an-older-key")
    assert secrets("set", "https://API.test/", "--header", "x-api-key:", typed=f"\ufeff{KEY}\r\n")[0] == 0
    assert on_this_machine() == [Secret("api.test", "X-Api-Key", KEY)]
    assert secrets("list") == (0, "api.test  X-Api-Key\n")
    for file in (folders.home() / "secrets.json", keyring.path()):
        assert (KEY in file.read_text(), file.stat().st_mode & 0o077) == (False, 0)
    assert secrets("delete", "api.test")[0] == 2
    assert secrets("delete", "api.test", "--header", "X-API-KEY")[0] == 0
    assert on_this_machine() == []


@pytest.mark.parametrize(
    ("arguments", "typed", "fault"),
    [
        (["*"], KEY, "one host's name"),
        (["api.test:8080"], KEY, "no port"),
        (["api.test", "--header", "Host"], KEY, "name of the header"),
        (["api.test"], "", "from 8 to"),
        (["api.test"], "Bearer abc", "from 8 to"),
        (["api.test"], f"{KEY}\nX-Other: 1", "one line of ASCII"),
    ],
)
def test_a_faulty_secret_is_refused(secrets, arguments, typed, fault):
    status, said = secrets("set", *arguments, typed=typed)
    assert (status, fault in said, on_this_machine()) == (2, True, [])


def test_after_rotation_only_the_new_key_opens_a_secret(secrets):
    secrets("set", "api.test", typed=KEY)
    assert secrets("rotate")[0] == 0
    new, old = keyring.keys()
    keyring.path().write_text(new)
    assert [secret.value for secret in on_this_machine()] == [KEY]
    keyring.path().write_text(old)
    with pytest.raises(BadInput, match=r"No key opens the secret for api\.test"):
        on_this_machine()


def test_the_password_inside_a_basic_header_is_scrubbed_too():
    scrubber = Scrubber([f"Basic {base64.b64encode(b'ann:correct horse').decode()}"])
    assert scrubber.text("ann gave correct horse") == "ann gave [secret]"
