"""The models of transformers and open_clip as encoders, on CUDA, MPS or the CPU. Needs the extra `torch`."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fieldmark.errors import UsageError

try:
    import torch
except ModuleNotFoundError as failure:
    raise ModuleNotFoundError(
        "fieldmark.torch needs PyTorch: install fieldmark[torch]", name="torch"
    ) from failure

from fieldmark._torch_models import OpenClipModel, TransformersModel, adapt

Floats = NDArray[np.float32]

_DTYPES = {"float32": torch.float32, "float16": torch.float16, "bfloat16": torch.bfloat16}


class TorchEncoder:
    """An image and text model, with the preprocessing that it was trained with.

    Nothing is loaded until it is used, and each process that it is pickled to chooses its own device.

    model
        A hub name or a folder for transformers; "hf-hub:NAME", a folder, or an architecture with `pretrained`
        for open_clip; or a loaded model of either, which is moved to the device.
    processor, tokenizer
        In place of those that are stored with the model. A loaded open_clip model needs its tokenizer.
    device
        By default the GPU that the model is on, else CUDA, else MPS, else the CPU.
    dtype
        What a float32 model computes in: by default float16 on a GPU, and float32 on the CPU. Its weights are
        left as they are. A 16-bit model computes in its own type.
    batch_size
        By default 64 on a GPU, and 8 on the CPU.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | torch.nn.Module,
        *,
        pretrained: str | None = None,
        processor: Any = None,
        tokenizer: Any = None,
        device: str | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
        batch_size: int | None = None,
    ) -> None:
        if dtype is not None and _DTYPES.get(str(dtype).removeprefix("torch.")) is None:
            raise UsageError(f"`dtype` is {dtype}, but must be one of {', '.join(_DTYPES)}")
        if isinstance(model, os.PathLike) or (isinstance(model, str) and Path(model).is_dir()):
            model = str(Path(model).resolve())
        self._model: Any = model
        self._pretrained = pretrained
        self._processor = processor
        self._tokenizer = tokenizer
        self._device = None if device is None else torch.device(device)
        self._dtype = _DTYPES.get(str(dtype).removeprefix("torch."))
        self._batch_size = batch_size

    def __repr__(self) -> str:
        return self.name

    def __getstate__(self) -> dict[str, Any]:
        """A model that was given by name travels as its name."""
        loaded = ("_adapted", "_named_identity") if isinstance(self._model, str) else ()
        return {key: value for key, value in vars(self).items() if key not in loaded}

    def __sklearn_clone__(self) -> Self:
        """Fitting leaves it as it is, so all folds share one copy of the weights."""
        return self

    @property
    def name(self) -> str:
        model = self._model if isinstance(self._model, str) else type(self._model).__name__
        # Without the folders above, which a shared report should not show.
        label = Path(model).name if Path(model.removeprefix("local-dir:")).is_absolute() else model
        return f"TorchEncoder({label})"

    @property
    def identity(self) -> str:
        """A hash of the weights. Those of a loaded model are hashed each time, since it may be trained on."""
        return self._named_identity if isinstance(self._model, str) else _hash_weights(self._model)

    @property
    def device(self) -> torch.device:
        if self._device is not None:
            return _present(self._device)
        weight = next(self._adapted.model.parameters())
        if weight.device.type != "cpu":
            return weight.device
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")

    @property
    def dtype(self) -> torch.dtype:
        stored = {weight.dtype for weight in self._adapted.model.parameters()}
        for narrow in stored & {torch.float16, torch.bfloat16}:
            return narrow
        return self._dtype or (torch.float32 if self.device.type == "cpu" else torch.float16)

    @property
    def batch_size(self) -> int:
        if self._batch_size is not None:
            return self._batch_size
        return 8 if self.device.type == "cpu" else 64

    @property
    def size(self) -> int:
        return self._adapted.preprocessing.size

    @property
    def crop(self) -> bool | int:
        return self._adapted.preprocessing.crop

    @property
    def resample(self) -> str:
        return self._adapted.preprocessing.resample

    @property
    def crop_rounding(self) -> str:
        return self._adapted.preprocessing.crop_rounding

    def encode_images(self, images: NDArray[np.uint8]) -> Floats:
        """N x D, from N x size x size x 3 RGB bytes."""
        return self.encode_images_and_regions(images)[0]

    def encode_images_and_regions(self, images: NDArray[np.uint8]) -> tuple[Floats, Floats | None]:
        """Only SigLIP has regions. Bytes are uploaded, a quarter of the floats that they become."""
        if images.dtype != np.uint8 or images.shape[1:] != (self.size, self.size, 3):
            raise UsageError(
                f"the images are {images.dtype} of shape {images.shape}, but must be uint8 of shape "
                f"(N, {self.size}, {self.size}, 3)"
            )
        levels = self._adapted.preprocessing
        with self._running() as (device, dtype):
            uploaded = torch.from_numpy(np.require(images, requirements=["C", "W"])).to(device)
            shares = uploaded.permute(0, 3, 1, 2).float() / 255
            pixels = torch.lerp(levels.black.to(device), levels.white.to(device), shares)
            vectors, regions = self._adapted.images(pixels.to(dtype).contiguous())
            return _to_array(vectors), None if regions is None else _to_array(regions)

    def encode_texts(self, texts: list[str]) -> Floats:
        """N x D. A phrase that is too long loses its end."""
        tokens = self._adapted.tokens(texts)
        with self._running() as (device, _):
            return _to_array(self._adapted.texts({key: value.to(device) for key, value in tokens.items()}))

    def cuts(self, text: str) -> bool:
        """It is cut if neither a word less nor a word more changes its tokens."""
        shorter = text.rpartition(" ")[0]
        ids = self._adapted.tokens([text, shorter, f"{text} more"])["input_ids"]
        return bool((ids == ids[0]).all())

    @cached_property
    def _adapted(self) -> TransformersModel | OpenClipModel:
        return adapt(self._model, self._pretrained, self._processor, self._tokenizer)

    @cached_property
    def _named_identity(self) -> str:
        return _hash_weights(self._adapted.model)

    @contextmanager
    def _running(self) -> Iterator[tuple[torch.device, torch.dtype]]:
        """Turns dropout off, and leaves a model that is being trained in the mode that it had."""
        device, dtype = self.device, self.dtype
        model = self._adapted.model
        if not _is_on(model, device):
            model.to(device)
        training = [module for module in model.modules() if module.training]
        for module in training:
            module.training = False
        try:
            # Not inference mode: a tensor that the model caches there could not be trained through.
            with (
                torch.no_grad(),
                nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype),
            ):
                yield device, dtype
        finally:
            for module in training:
                module.training = True


def _present(device: torch.device) -> torch.device:
    if device.type in ("cuda", "mps"):
        count = torch.get_device_module(device.type).device_count()
        if (device.index or 0) >= count:
            raise UsageError(f"`device` is {device}, but PyTorch finds {count} such devices here")
    return device


def _is_on(model: torch.nn.Module, device: torch.device) -> bool:
    place = next(model.parameters()).device
    return bool(place.type == device.type and device.index in (None, place.index))


def _to_array(values: torch.Tensor) -> Floats:
    return np.asarray(values.cpu().float().numpy())


def _hash_weights(model: torch.nn.Module) -> str:
    """Of the values alone: their names, order and type change between releases of the libraries."""
    digests = [
        hashlib.sha256(_to_array(weight).ravel().data).digest()
        for name, weight in model.state_dict().items()
        if isinstance(weight, torch.Tensor) and not name.startswith("logit_")
    ]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()
