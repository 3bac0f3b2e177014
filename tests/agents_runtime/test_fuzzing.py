import random

import pytest

from tests.support import fuzzing


@pytest.mark.parametrize("parser", fuzzing.SAMPLES, ids=lambda parser: parser.__name__)
def test_a_parser_refuses_damaged_input_only_with_its_own_error(parser):
    chance, small = random.Random(0), [each for each in fuzzing.SAMPLES[parser] if len(each) < 6_000]
    assert small
    for _ in range(100):
        parser(fuzzing.mutated(chance.choice(small), chance))
