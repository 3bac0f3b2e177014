from agents_runtime.template import parse_team
from marketplace.measurements import batches, queries
from tests.support.listings import published
from tests.support.measuring import measured, stored_suite
from tests.support.suites import TEAM


def test_a_score_stands_beside_its_baselines(buyer):
    suite, version = stored_suite(), published(buyer, TEAM + "summary: Writes a function.\n")
    assert suite.content.digest == suite.digest
    assert batches.start(user=buyer, version=version, suite=suite, cap_micros=100_000).cases[0] == "Own/2"
    batches.start_private(user=buyer, team=parse_team(TEAM), suite=suite, cap_micros=100_000, case_ids=["Own/3"])
    solo, score = measured("solo", suite, 1), measured(version, suite, 2)
    assert queries.baselines_of(score) == [solo]
    assert set(queries.published_scores()) == {solo, score}
    assert queries.summary(score).passed == 2
