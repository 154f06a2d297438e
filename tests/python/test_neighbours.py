"""fieldmark in one process with packages that bring their own protobuf, SentencePiece and OpenMP."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import FIXTURES

MODEL = FIXTURES / "models/residual-legacy.onnx"
ENCODER = FIXTURES / "tiny-siglip"

USES = {
    "onnx": f"onnx.checker.check_model({str(MODEL)!r})",
    "onnxruntime": f"onnxruntime.InferenceSession({str(MODEL)!r}, providers=['CPUExecutionProvider'])",
    "sentencepiece": f"sentencepiece.SentencePieceProcessor({str(ENCODER / 'spiece.model')!r}).encode('a')",
    "torch": "torch.ones(300, 300) @ torch.ones(300, 300)",
}
OURS = f"""
import fieldmark
assert len(fieldmark.describe("data", encoder={str(ENCODER)!r}).marks) > 0
fieldmark.train("data", "net.onnx", train_on="pixels", side=8, epochs=1)
fieldmark.explain("data", "net.onnx", max_per_class=2)
"""


@pytest.mark.parametrize("first", ["fieldmark", "others"])
def test_either_may_come_first(first, data):
    theirs = "".join(f"import {name}\n{use}\n" for name, use in USES.items() if find_spec(name))
    assert theirs
    script = f"import fieldmark\n{theirs}{OURS}" if first == "fieldmark" else f"{theirs}{OURS}{theirs}"
    subprocess.run([sys.executable, "-c", script], cwd=data.parent, check=True)
