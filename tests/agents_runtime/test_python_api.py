import pytest

from agents_runtime import api
from agents_runtime.testing.model_server import Answer
from tests.support import manual
from tests.support.commands import model_settings
from tests.support.teams import ASKS_A_COLOUR, THREE_FILES, TIP_PROGRAM, company_reply


@pytest.fixture
def scripted(model):
    return api.Model("scripted", f"{model.url}/v1", price=(1, "2"))


def test_the_examples_run_as_they_are_written(model, tmp_path):
    model.script = company_reply
    first, second = manual.python("python.md", tmp_path, **model_settings(model))
    assert first == "verified ['main.py']\n"
    assert second == "succeeded glad run.ended\n"
    assert TIP_PROGRAM in (tmp_path / "poem/poem.txt").read_text()


def test_a_run_that_reaches_its_cap_is_a_result(model, scripted):
    model.replies(Answer("1", usage=(100, 400)))
    result = api.run(api.team_from(THREE_FILES), "a goal", cap=0.002, model=scripted)
    assert (result.succeeded, result.status, result.spent_micros) == (False, "out_of_budget", 900)
    assert result.files == {"one.txt": b"1"}


async def test_an_answer_may_be_awaited_and_a_faulty_watcher_costs_nothing(model, scripted):
    async def answer(asked):
        return asked.options[1]

    model.replies("a note")
    team = api.team_from(ASKS_A_COLOUR)
    result = await api.run_async(team, "a goal", cap=1, model=scripted, answer=answer, on_event=lambda _: 1 / 0)
    assert (result.files, result.spent_micros) == ({"note.txt": b"a note"}, 200)
    assert "Write in blue" in model.requests[0].last


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({"cap": "a lot"}, "a lot"),
        ({"cap": float("nan")}, "NaN"),
        ({"cap": 0.00001}, "too small"),
        ({"team": "nobody"}, "nobody"),
        ({"inputs": {"size": 1}}, "size"),
        ({"checks": {"rows": 1}}, "rows"),
        ({"start_from": "nowhere"}, "nowhere"),
        ({"model": api.Model("m", "ftp://x", (1, 1))}, "url"),
    ],
)
def test_bad_input_is_named_before_any_call(model, scripted, wrong, told):
    with pytest.raises(api.BadInput, match=told):
        api.run(**{"team": api.team_from(THREE_FILES), "goal": "a goal", "cap": 1, "model": scripted} | wrong)
    assert model.requests == []


def test_a_folder_that_holds_a_run_is_left_alone(model, scripted, tmp_path):
    model.replies("1", "2", "3")
    order = {"team": api.team_from(THREE_FILES), "goal": "a goal", "cap": 1, "model": scripted, "out": tmp_path}
    assert api.run(**order).succeeded
    with pytest.raises(api.BadInput, match="already holds a run"):
        api.run(**order)
    assert (tmp_path / "three.txt").read_text() == "3"
