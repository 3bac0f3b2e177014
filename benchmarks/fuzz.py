"""Fuzzes one of our parsers, guided by coverage. It needs `pip install atheris`.

    python -m benchmarks.fuzz PARSER [SECONDS]

PARSER is reply, team, foreign_team, archive or suite_or_checks. It goes on after a fault, and prints each kind once.
"""

import random
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["agents_runtime"]):
    from tests.support import fuzzing

SLOW_S = 20


def main(name: str, seconds: str = "120") -> None:
    parser, kinds, folder = getattr(fuzzing, name), set(), Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))

    def attempt(data: bytes) -> None:
        try:
            parser(data)
        except Exception as error:
            ours = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
            if (kind := (type(error), ours[-1].filename, ours[-1].lineno)) not in kinds:
                kinds.add(kind)
                (kept := folder / f"fault-{len(kinds)}").write_bytes(data)
                print(f"FAULT {kept}: {error!r:.300} at {kind[1]}:{kind[2]}", flush=True)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        return fuzzing.mutated(data, random.Random(seed))[:most] if seed % 3 else atheris.Mutate(data, most)

    (corpus := folder / "corpus").mkdir()
    for number, sample in enumerate(fuzzing.SAMPLES[parser]):
        (corpus / str(number)).write_bytes(sample)
    flags = [
        "-seed=1",
        f"-max_total_time={seconds}",
        f"-timeout={SLOW_S}",
        "-max_len=40000",
        f"-artifact_prefix={folder}/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *flags], attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
