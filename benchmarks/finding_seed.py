"""Fills a throw-away store with made-up listings, ratings and runs. Import it once Django is set up."""

import hashlib
import random
import re
from datetime import timedelta
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone

from agents_runtime.memory.bert import Bert
from agents_runtime.template import parse_team
from benchmarks.finding_quality import LABELLED
from marketplace.accounts.models import Profile
from marketplace.accounts.services import find_or_create_user
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.permissions import Kind
from marketplace.ledger.services import wallet_of
from marketplace.ratings.models import Rating
from marketplace.runs.models import Run
from marketplace.search import index
from marketplace.search.models import Document
from tests.support.finding import described

PEOPLE = 200
README_SENTENCES = 6
AUDIENCES = re.findall(
    r"\w+",
    "dentists students freelancers startups charities farmers architects musicians teachers nurses landlords agencies "
    "restaurants retailers journalists engineers parents designers libraries museums clinics banks hotels 学生 医生",
)
# Real prose, so that the words of the READMEs are as unevenly common as real ones.
_DOCS = " ".join(page.read_text(encoding="utf-8") for page in sorted(Path(__file__).parents[1].glob("docs/*.md")))
SENTENCES = re.findall(r"[A-Z][\w ,;'-]{40,200}\.", " ".join(_DOCS.split()))


class Seeder:
    def __init__(self, embedder: Bert | None) -> None:
        self.random, self.embedder, self.made = random.Random(0), embedder, 0
        self.people = [find_or_create_user(email=f"person-{number}@example.com") for number in range(PEOPLE)]
        self.wallets = {each: wallet_of(each.party) for each in self.people}
        Profile.objects.bulk_create(
            Profile(user=each, handle=f"p{each.pk}", name=f"Maker {each.pk}") for each in self.people
        )
        self.plain = parse_team(described("plain"))
        # Variants of one listing share its vector: embedding 10,000 takes minutes, and they are compared as quickly.
        self.vectors = {
            name: embedder.embed(f"{title}. {summary}", max_pieces=96).tobytes()
            for name, (title, _, _, summary) in LABELLED["listings"].items()
            if embedder
        }

    def grow_to(self, count: int) -> None:
        while self.made < count:
            self._add(range(self.made, min(self.made + 500, count)))
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would have, in a store that grew over months
            cursor.execute("CHECKPOINT")

    @transaction.atomic
    def _add(self, numbers: range) -> None:
        now, shown = timezone.now(), [self._shown(number) for number in numbers]
        listings = Listing.objects.bulk_create(self._listing(each) for each in shown)
        versions = Version.objects.bulk_create(
            Version(listing=listing, number=1, template=text, digest=_digest(text), state="approved", decided_at=now)
            for listing, text in zip(listings, (described(**each) for each in shown), strict=True)
        )
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE catalog_listing SET offered_id = v.id, offered_at = v.decided_at FROM catalog_version v "
                "WHERE v.listing_id = catalog_listing.id AND catalog_listing.id >= %s",
                [listings[0].pk],
            )
        self._use(versions)
        self._index(listings, shown)
        self.made = numbers.stop

    def _shown(self, number: int) -> dict:
        name, (title, category, tags, summary) = self.random.choice(list(LABELLED["listings"].items()))
        audience = self.random.choice(AUDIENCES)
        return {
            "name": f"{name}-{number}",
            "title": f"{title} for {audience}",
            "summary": f"{summary} {self.random.choice(SENTENCES)}",
            "category": category,
            "tags": [*tags, audience],
            "readme": "\n\n".join(self.random.sample(SENTENCES, README_SENTENCES)),
        }

    def _listing(self, shown: dict) -> Listing:
        buyers = min(int(self.random.paretovariate(1.2)) - 1, PEOPLE - 1)  # most have none, and a few have many
        return Listing(
            **{key: value for key, value in shown.items() if key != "readme"},
            slug=shown["name"],
            owner=self.random.choice(self.people),
            visibility="public",
            role_titles=self.plain.role_titles,
            permissions=self.random.sample(Kind.values, self.random.randrange(3)),
            install_count=buyers,
            rating_count=buyers,
            rating_total=buyers * self.random.randint(2, 5),
            typical_cost_micros=int(10 ** self.random.uniform(3, 6.5)) if buyers else None,
        )

    def _use(self, versions: list[Version]) -> None:
        runs, ratings, now = [], [], timezone.now()
        for version in versions:
            listing = version.listing
            for buyer in self.random.sample(
                [each for each in self.people if each is not listing.owner], listing.rating_count
            ):
                stars, text = listing.rating_total // listing.rating_count, self.random.choice(SENTENCES)
                ratings.append(Rating(listing=listing, version=version, author=buyer, stars=stars, text=text))
                money = {
                    "wallet": self.wallets[buyer],
                    "cap_micros": 10**7,
                    "spent_micros": listing.typical_cost_micros,
                }
                ended = {"created_at": now - timedelta(minutes=1), "ended_at": now, "stop_reason": "completed"}
                runs.append(Run(owner=buyer, version=version, goal="A job", status="succeeded", **money, **ended))
        Run.objects.bulk_create(runs)
        Rating.objects.bulk_create(ratings)

    def _index(self, listings: list[Listing], shown: list[dict]) -> None:
        """The rows that `index.put` would write, but in bulk."""
        documents, postings = [], []
        for listing, each in zip(listings, shown, strict=True):
            team = self.plain.model_copy(update=each)
            postings += index.postings_of(listing.pk, team)
            documents.append(document := index.document_of(listing.pk, team))
            document.is_public = True
            if self.embedder:
                document.vector = self.vectors[listing.name.rpartition("-")[0]]
                document.embedder, document.embedded_at = self.embedder.name, timezone.now()
        Document.objects.bulk_create(documents)
        with (
            connection.cursor() as cursor,
            cursor.copy("COPY search_posting (listing_id, stem, word, place, is_public) FROM STDIN") as copy,
        ):
            for each in postings:
                copy.write_row((each.listing_id, each.stem, each.word, int(each.place), True))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
