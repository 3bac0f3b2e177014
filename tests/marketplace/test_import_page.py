import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agents_runtime.template import parse_team
from tests.support.importing import uploads
from tests.support.teams import THREE_FILES

pytestmark = pytest.mark.django_db


@pytest.fixture
def send(client, buyer):
    client.force_login(buyer)
    return lambda files: client.post(
        reverse("studio-import"), {"files": [SimpleUploadedFile(name, content) for name, content in files.items()]}
    )


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"project/{name}", content)
    return buffer.getvalue()


@pytest.mark.parametrize("files", [uploads("json_crew"), {"guide.zip": zipped(uploads("json_crew"))}])
def test_files_become_one_draft_with_a_note_however_often_they_are_sent(send, buyer, files):
    answers = [send(files), send(files)]
    draft = buyer.drafts.get()
    assert {answer.url for answer in answers} == {reverse("studio-draft", args=[draft.pk])}
    assert parse_team(draft.text).name == "town-guide"
    assert "Left out: the tool custom:maps." in draft.note.splitlines()


def test_a_team_file_opens_as_it_is_even_with_a_fault(send, buyer):
    text = THREE_FILES.replace("role: writer", "role: 作者")
    send({"team.yaml": text.replace("\n", "\r\n").encode("utf-16-le")})
    assert buyer.drafts.get().text == text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No team was found"),
        ({"a.zip": b"PK broken"}, "damaged"),
        ({"a.json": b" " * (2 * 1024 * 1024 + 1)}, "2 MiB"),
        ({**uploads("crew"), "tasks.yaml": b"a: {description: x, agent: <b>}"}, "&lt;b&gt;"),
    ],
    ids=["nothing", "zip", "size", "markup"],
)
def test_a_refusal_names_the_cause_and_makes_no_draft(send, buyer, files, cause):
    answer = send(files)
    assert (answer.status_code, cause in answer.text, buyer.drafts.count()) == (400, True, 0)
