"""--device, as far as a machine with only a CPU can tell."""

from pathlib import Path

import numpy as np
import pytest
from support import FIXTURES, TINY, failure, fieldmark, read_json


@pytest.mark.parametrize("device", ["auto:cpu", "HETERO:CPU"])
def test_devices_give_the_vectors_of_the_cpu(
    device: str, data: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def embed(device: str, precision: str) -> np.ndarray:
        monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / device))
        fieldmark(
            "embed", data, "-o", tmp_path / "v.npy", *TINY, "--device", device, "--precision", precision
        )
        return np.load(tmp_path / "v.npy")

    exact = embed("CPU", "exact")
    np.testing.assert_allclose(embed(device, "exact"), exact, atol=1e-5)
    assert (embed(device, "fast") * exact).sum(axis=1).min() > 0.998


def test_a_run_does_not_depend_on_its_device(
    data: Path, out: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    fieldmark("describe", data, "-o", out, "--encoder", FIXTURES / "tiny-clip", "--device", "AUTO")
    assert "device" not in read_json(out / "result.json")["describe"]["settings"]
    assert "0.png" in fieldmark("predict", out, data / "a/0.png").stdout


def test_absent_devices_are_refused(data: Path, run: Path, tmp_path: Path) -> None:
    embed = ("embed", data, "-o", tmp_path / "v.npy", *TINY, "--device")
    for device, missing in [("TPU", "TPU"), ("GPU.99", "GPU.99"), ("HETERO:NPU.99,CPU", "NPU.99")]:
        assert f'no device "{missing}" here, only CPU' in failure(*embed, device)
    assert 'TorchEncoder(NAME, device="cuda:1")' in failure(*embed, "cuda:1", status=2)
    assert "TorchEncoder" in failure("predict", run, data, "--device", "mps", status=2)
