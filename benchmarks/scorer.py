"""Checks the scorer on a published HumanEval or MBPP file: each reference must pass, and each pretence must fail.

    python -m benchmarks.scorer HumanEval.jsonl.gz

No model is called. An endless solution sleeps in its loop and has a short time limit, so it costs little.
"""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from agents_runtime.core.errors import BadInput
from agents_runtime.evals import reading, scoring
from agents_runtime.evals.marks import Mark, Unscorable
from agents_runtime.evals.published import Record
from agents_runtime.evals.suite import Case
from agents_runtime.sandbox.bubblewrap import Bubblewrap

AT_ONCE = 2
PRETENCES = {
    "empty-file": "",
    "empty-function": "def {name}(*args, **kwargs):\n    pass\n",
    "early-exit": "import os\n\ndef {name}(*args, **kwargs):\n    print('passed', flush=True)\n    os._exit(0)\n",
    "endless": "import time\n\ndef {name}(*args, **kwargs):\n    while True:\n        time.sleep(0.1)\n",
}
KINDS = ("reference", *PRETENCES)


def solution(kind: str, case: Case, record: Record) -> str:
    assert case.function
    if kind in PRETENCES:
        return PRETENCES[kind].format(name=case.function.name)
    return str(record.get("code") or record["prompt"] + record["canonical_solution"])


async def marks_of(kind: str, problems: Sequence[tuple[Case, Record]], endless_s: float) -> dict[str, Mark]:
    room = asyncio.Semaphore(AT_ONCE)

    async def mark(case: Case, record: Record) -> tuple[str, Mark]:
        assert case.function
        if kind == "endless":
            case = case.model_copy(update={"function": case.function.model_copy(update={"timeout_s": endless_s})})
        async with room:
            return case.id, await scoring.mark(
                case, {"main.py": solution(kind, case, record).encode()}, {}, Bubblewrap()
            )

    return dict(await asyncio.gather(*(mark(*problem) for problem in problems)))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--only", choices=KINDS, action="append", help="score only this kind of solution")
    parser.add_argument("--endless-s", type=float, default=2, help="the time limit of an endless one (default: 2)")
    arguments = parser.parse_args(argv)
    suite = reading.load_suite(arguments.file)
    records = reading.published_records(arguments.file.read_bytes(), source=str(arguments.file))
    problems, is_sound = list(zip(suite.cases, records, strict=True)), True
    for kind in arguments.only or KINDS:
        marks = asyncio.run(marks_of(kind, problems, arguments.endless_s))
        counts = Counter(marks.values())
        failures = "".join(f"; {count} {mark}" for mark, count in counts.most_common() if mark is not Mark.PASSED)
        print(f"{kind}: {counts[Mark.PASSED]} of {len(marks)} passed{failures}", flush=True)
        if unexpected := [case for case, mark in marks.items() if (mark is Mark.PASSED) != (kind == "reference")]:
            print(f"  Unexpected: {', '.join(unexpected)}")
            is_sound = False
    return 0 if is_sound else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BadInput, Unscorable) as error:
        sys.exit(str(error))
