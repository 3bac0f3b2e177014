"""The two conversational teams, in the store, on a scripted model."""

import io
import json
import zipfile

from tests.support.chats import block
from tests.support.teams import schema_of


def run(customer, team, goal):
    run_id = customer.launch(team, goal, inputs={"size": "smallest"})
    assert customer.result(run_id)["status"] == "succeeded"
    archive = zipfile.ZipFile(io.BytesIO(customer.get(f"runs/{run_id}/archive").content))
    files = {name: archive.read(name).decode() for name in archive.namelist()}
    return customer.read(f"runs/{run_id}/events")["results"], files


def test_pair_coder_runs_code_until_it_works(customer, model):
    model.replies(block("print(sum(numbers))"), block("print(sum(range(101)))"))
    events, files = run(customer, "pair-coder", "Add up the numbers to 100")
    runs = [event for event in events if event["type"] == "check" and event["step"] == "talk"]
    assert ([each["passed"] for each in runs], runs[1]["output"]) == ([False, True], "5050")
    assert "NameError" in model.requests[1].last
    assert (files["main.py"], "5050" in files["CONVERSATION.md"]) == ("print(sum(range(101)))\n", True)


def test_the_chair_of_group_chat_chooses_who_speaks(customer, model):
    def script(request):
        if choice := schema_of(request)["properties"].get("next"):
            return json.dumps({"next": choice["enum"][-1]})
        return json.dumps(dict.fromkeys(schema_of(request)["properties"], f"Scripted reply {len(model.requests)}."))

    model.script = script
    events, files = run(customer, "group-chat", "How can we waste less bread?")
    chosen = [event["data"] for event in events if event.get("name") == "speaker_chosen"]
    assert [(each["speaker"], each["by"]) for each in chosen] == [
        ("proposer", "first"),
        ("planner", "model"),
        ("critic", "model"),
    ]
    assert "## Critic\n\nScripted reply 5." in files["DISCUSSION.md"]
    assert files["CONCLUSION.md"].endswith("Scripted reply 6.\n\n**Still in doubt:** Scripted reply 6.\n")
