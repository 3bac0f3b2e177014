"""A run as a model is told of it: short, with what to do next."""

import json
from typing import Any

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import clip
from marketplace.api.agents import Visit
from marketplace.api.run_shapes import InboxQuestionSerializer
from marketplace.runs import queries
from marketplace.runs.models import Run

MAX_OUTPUTS_CHARS = 8_000


def brief(visit: Visit, run: Run) -> dict[str, Any]:
    return {
        "run": str(run.pk),
        "team": run.version.listing.slug,
        "status": run.status,
        "cap": format_usd(run.cap_micros),
        "spent": format_usd(run.spent_micros),
        "page": f"{visit.origin}/runs/{run.pk}",
    }


def whole(visit: Visit, run_id: str) -> dict[str, Any]:
    run = visit.own_run(run_id)
    report = brief(visit, run) | {"files": {path: file.size for path, file in queries.files(run).items()}}
    if question := visit.questions_in(run).first():
        return report | {"question": InboxQuestionSerializer(question).data, "next": "Call answer_question."}
    if not run.ended_at:
        return report | {"next": "Call follow_run again, with `after`."}
    outputs = queries.outputs(run)
    text = json.dumps(outputs, ensure_ascii=False)
    return report | {
        "stop_reason": run.stop_reason,
        "detail": run.detail,
        "verdict": run.verdict,
        "paid": format_usd(run.paid_micros),
        "outputs": outputs if len(text) <= MAX_OUTPUTS_CHARS else clip(text, MAX_OUTPUTS_CHARS),
        "next": "Its work is withheld until the fee is paid: see its page." if run.is_veiled else "Call read_file.",
    }


def started(visit: Visit, run: Run) -> dict[str, Any]:
    return brief(visit, run) | {"next": "Call follow_run."}
