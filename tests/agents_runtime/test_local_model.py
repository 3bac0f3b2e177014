"""The steps of preparing a model that need no weights. tests/journeys prepares and calls a real one."""

import json
import struct

from agents_runtime.local_model import pretokenizer
from agents_runtime.local_model.server import _remove_leftovers


def test_only_the_blobs_that_a_model_refers_to_stay(tmp_path):
    (tmp_path / "manifests/library/model").mkdir(parents=True)
    (tmp_path / "manifests/library/model/latest").write_text(json.dumps({"layers": [{"digest": "sha256:aa"}]}))
    (tmp_path / "blobs").mkdir()
    for name in ("sha256-aa", "sha256-bb"):
        (tmp_path / "blobs" / name).touch()
    _remove_leftovers(tmp_path)
    assert [path.name for path in (tmp_path / "blobs").iterdir()] == ["sha256-aa"]


def test_correcting_the_splitting_rule_keeps_the_tensors_aligned(tmp_path):
    rule = struct.pack("<Q", 18) + b"tokenizer.ggml.pre" + struct.pack("<IQ", 8, 7) + b"default"
    before = (b"GGUF" + struct.pack("<IQQ", 3, 1, 1) + rule).ljust(96, b"\0") + b"tensors"
    (tmp_path / "before").write_bytes(before)
    pretokenizer.copy_with_smollm_rule(tmp_path / "before", tmp_path / "after")
    after = (tmp_path / "after").read_bytes()
    assert (b"smollm" in after, b"default" in after) == (True, False)
    assert (struct.unpack_from("<Q", after, 16), after.index(b"tensors") % 32) == ((2,), 0)
