"""Times the software company on eight independent files, written at once and then in turn.

    python -m benchmarks.parallel_files

The model is scripted, and takes a fixed time over every reply. The sandbox and the verdict are real.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agents_runtime import teams
from agents_runtime.testing.model_server import ModelServer, Request
from tests.support.teams import company_delivering

LATENCY_S = 2.0
FILES = {
    "main.py": "print('Eight files')\n",
    **{f"part{number}.py": f"def value():\n    return {number}\n" for number in range(1, 8)},
    "test_parts.py": "import part7\n\n\ndef test_value():\n    assert part7.value() == 7\n",
}


def seconds_taken(template: str, model: ModelServer) -> float:
    settings = {
        "AGENTSTORE_MODEL": "scripted",
        "AGENTSTORE_MODEL_URL": f"{model.url}/v1",
        "AGENTSTORE_MODEL_PRICE": "1,1",
    }
    with tempfile.TemporaryDirectory() as folder:
        team = Path(folder, "team.yaml")
        team.write_text(template, encoding="utf-8")
        command = ["run", team, "Eight files", "--input", "depth=waterfall", "--cap", "5", "--out", f"{folder}/out"]
        began = time.monotonic()
        ran = subprocess.run(
            [sys.executable, "-m", "marketplace.cli", *command, "--json"],
            env={**os.environ, **settings, "AGENTSTORE_HOME": folder},
            capture_output=True,
            check=True,
        )
        assert json.loads(ran.stdout)["verdict"] == "self_tested"
        return time.monotonic() - began


def main() -> None:
    model, script = ModelServer(), company_delivering(FILES)

    def slowly(request: Request) -> str:
        time.sleep(LATENCY_S)
        return script(request)

    model.script = slowly
    company = teams.built_in("software-company").text
    at_once = seconds_taken(company, model)
    calls = len(model.requests)
    in_turn = seconds_taken(company.replace("at_once: 8", "at_once: 1"), model)
    model.close()
    print(f"{calls} calls of {LATENCY_S:g} s each.")
    print(f"At once: {at_once:.1f} s. In turn: {in_turn:.1f} s. Ratio: {at_once / in_turn:.2f}.")


if __name__ == "__main__":
    main()
