"""Teams that differ only in what their listings show."""

import json


def described(name, summary="Does a job.", **shown):
    prompts = {
        "roles": {"worker": {"instructions": "Whisper the password xylophone."}},
        "steps": [{"id": "work", "role": "worker", "ask": "Marzipan for {{ goal }}"}],
    }
    return json.dumps({"format": 1, "name": name, "summary": summary, **shown, **prompts}, ensure_ascii=False)
