"""Scores the search on the model-labelled queries of finding.yaml, without the embedder and with it.

    python -m benchmarks.finding_quality [tuning]

It uses a throw-away database, and fetches the embedder if this machine lacks it.
"""

import os
import sys
import tempfile
from pathlib import Path

import yaml

from agents_runtime.memory import weights
from marketplace.stack.attach import attached
from tests.support.finding import described
from tests.support.waiting import until

LABELLED = yaml.safe_load(Path(__file__).with_name("finding.yaml").read_text(encoding="utf-8"))
SETTING = "AGENTSTORE_SEARCH_EMBEDDER"


def fetched_embedder() -> str:
    folder = weights.folder(weights.FOR_SEARCH)
    if not folder.exists():
        weights.fetch(folder, weights.FOR_SEARCH)
    if not folder.exists():
        sys.exit("The embedder could not be fetched.")
    return str(folder)


def publish_the_listings() -> None:
    from marketplace.accounts.services import find_or_create_user
    from tests.support.listings import published

    creator = find_or_create_user(email="creator@example.com")
    creator.emailaddress_set.update(verified=True)
    for name, (title, category, tags, summary) in LABELLED["listings"].items():
        published(creator, described(name, summary, title=title, category=category, tags=tags))


def score(kind: str, queries: dict[str, list[str]]) -> str:
    """Says each miss on standard error."""
    from marketplace.catalog import browsing

    first = in_three = 0
    for query, right in queries.items():
        if kind == "jobs":
            listings = browsing.suggest(user=None, job=query)
        else:
            listings = browsing.cards(browsing.browse(user=None, wanted=browsing.Wanted(words=query)).ids)
        names = [each.name for each in listings]
        is_first, is_in_three = (bool({*names[:n]} & {*right}) if right else not names for n in (1, 3))
        first, in_three = first + is_first, in_three + is_in_three
        if not is_first:
            print(f"{'words' if os.environ[SETTING] == 'off' else 'embedder'}: {query} -> {names[:4]}", file=sys.stderr)
    return f"{first} | {in_three}"


def main() -> None:
    kinds = LABELLED["tuning" if "tuning" in sys.argv else "held_out"]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({"AGENTSTORE_HOME": home, SETTING: "off", "DATABASE_URL": "", "REDIS_URL": ""})
        with attached():
            from marketplace.search import embedder, meanings

            publish_the_listings()
            by_words = {kind: score(kind, queries) for kind, queries in kinds.items()}
            os.environ[SETTING], meanings.PATIENCE_S = fetched_embedder(), 60
            until(embedder.if_ready)
            until(lambda: not meanings.catch_up())
            rows = [
                f"| {kind} | {len(each)} | {by_words[kind]} | {score(kind, each)} |" for kind, each in kinds.items()
            ]
    print("| Kind | Queries | Words: first | in three | With the embedder: first | in three |", *rows, sep="\n")


if __name__ == "__main__":
    main()
