"""What differs between the models of transformers and those of open_clip."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from fieldmark.errors import Error, UsageError

GRID = 7  # Of regions, as in the built-in SigLIP.


@dataclass(frozen=True)
class Preprocessing:
    size: int
    crop: bool | int
    resample: str
    crop_rounding: str
    black: torch.Tensor  # What the model is given for the bytes 0 and 255, by channel.
    white: torch.Tensor


class TransformersModel:
    def __init__(self, model: Any, processor: Any, tokenizer: Any) -> None:
        import transformers

        kind = model.config.model_type
        if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
            raise UsageError(
                f"a {type(model).__name__} does not encode both images and texts. If it is an open_clip "
                "model on the hub, put hf-hub: before its name"
            )
        if kind == "siglip2":
            raise UsageError("SigLIP 2 NaFlex keeps each image's proportions; take a model of a fixed size")
        tokenizer = tokenizer if tokenizer is not None else getattr(processor, "tokenizer", None)
        if not model.name_or_path and (processor is None or tokenizer is None):
            raise UsageError("this model was not loaded by name, so give its `processor` and `tokenizer`")
        if processor is None:
            processor = transformers.AutoImageProcessor.from_pretrained(model.name_or_path)
        if tokenizer is None:
            tokenizer = transformers.AutoTokenizer.from_pretrained(model.name_or_path)
        self.model = model
        self.preprocessing = _read_processor(getattr(processor, "image_processor", processor))
        self._tokenizer = tokenizer
        self._is_siglip = kind == "siglip"
        self._positions = min(model.config.text_config.max_position_embeddings, tokenizer.model_max_length)

    def tokens(self, texts: list[str]) -> dict[str, torch.Tensor]:
        options = {"truncation": True, "max_length": self._positions, "return_tensors": "pt"}
        if not self._is_siglip:
            return dict(self._tokenizer(texts, padding=True, **options))
        # SigLIP was trained on lower case, padded in full and with no mask, and pools at the last position.
        lowered = [text.lower() for text in texts]
        return {"input_ids": self._tokenizer(lowered, padding="max_length", **options)["input_ids"]}

    def texts(self, tokens: dict[str, torch.Tensor]) -> torch.Tensor:
        return _pooled(self.model.get_text_features(**tokens))

    def images(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        if not self._is_siglip:
            return _pooled(self.model.get_image_features(pixel_values=pixels)), None
        tower = self.model.vision_model
        output = tower(pixel_values=pixels)
        return output.pooler_output, _regions(output.last_hidden_state, tower.head)


class OpenClipModel:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        if tokenizer is None:
            raise UsageError("give an open_clip model's `tokenizer`, from open_clip.get_tokenizer")
        self.model = model
        self.preprocessing = _read_open_clip(model)
        self._tokenizer = tokenizer

    def tokens(self, texts: list[str]) -> dict[str, torch.Tensor]:
        return {"input_ids": self._tokenizer(texts)}

    def texts(self, tokens: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.model.encode_text(tokens["input_ids"])

    def images(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        visual = self.model.visual
        trunk: Any = getattr(visual, "trunk", None)
        if getattr(trunk, "global_pool", None) != "map" or trunk.num_prefix_tokens > 0:
            return self.model.encode_image(pixels), None

        def pool(tokens: torch.Tensor) -> torch.Tensor:
            return visual.head(trunk.forward_head(tokens))

        patches = trunk.forward_features(pixels)
        return pool(patches), _regions(patches, pool)


def adapt(
    model: Any, pretrained: str | None, processor: Any, tokenizer: Any
) -> TransformersModel | OpenClipModel:
    """`model` is loaded first, if it is a name or a folder."""
    if isinstance(model, str):
        if (Path(model) / "open_clip_config.json").exists():
            model = f"local-dir:{model}"
        if pretrained or model.startswith(("hf-hub:", "local-dir:")):
            return _load_open_clip(model, pretrained, tokenizer)
        model = _load_transformers(model)
    if hasattr(model, "encode_image") and hasattr(model, "visual"):
        return OpenClipModel(model, tokenizer)
    if not hasattr(getattr(model, "config", None), "model_type"):
        raise UsageError(f"a {type(model).__name__} is a model neither of transformers nor of open_clip")
    return TransformersModel(model, processor, tokenizer)


def _load_transformers(name: str) -> Any:
    if "/" not in name and not Path(name).is_dir():
        raise UsageError(
            f"{name} is neither a folder nor a hub name. An open_clip architecture needs `pretrained` too"
        )
    import transformers

    model, report = transformers.AutoModel.from_pretrained(
        name, dtype=torch.float32, output_loading_info=True
    )
    # The library would fill the gaps with random numbers. The logits' scale and bias are not used here.
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("logit_"))
    if missing:
        raise Error(
            f"{name} lacks {len(missing)} of the weights of a {type(model).__name__}, first {missing[0]}"
        )
    return model


def _load_open_clip(name: str, pretrained: str | None, tokenizer: Any) -> OpenClipModel:
    import open_clip

    # The library only warns where the weights were trained with another activation than the architecture's.
    quick_gelu = bool(pretrained and open_clip.get_pretrained_cfg(name, pretrained).get("quick_gelu"))
    model = open_clip.create_model(name, pretrained, force_quick_gelu=quick_gelu, require_pretrained=True)
    return OpenClipModel(model, tokenizer if tokenizer is not None else open_clip.get_tokenizer(name))


def _read_processor(processor: Any) -> Preprocessing:
    """The levels are read off plain images, whatever steps the processor takes to reach them."""
    plain = [Image.new("RGB", (60, 40), colour) for colour in ("black", "white")]
    pixels = processor(images=plain, return_tensors="pt")["pixel_values"]
    side, levels = pixels.shape[-1], pixels[..., :1, :1]
    sizes = {key: value for key, value in dict(processor.size).items() if value is not None}
    crops = set(sizes) == {"shortest_edge"} and getattr(processor, "do_center_crop", False)
    if (
        pixels.shape != (2, 3, side, side)
        or not (crops or sizes == {"height": side, "width": side})
        or not torch.allclose(pixels, levels, atol=1e-4)
        or getattr(processor, "crop_pct", None)
    ):
        raise UsageError(f"{type(processor).__name__} neither stretches to a square nor cuts out the centre")
    resample = Image.Resampling(processor.resample).name.lower()
    return Preprocessing(side, sizes["shortest_edge"] if crops else False, resample, "down", *levels.float())


def _read_open_clip(model: Any) -> Preprocessing:
    import open_clip

    config = open_clip.transform.PreprocessCfg(**open_clip.get_model_preprocess_cfg(model))
    _, height, width = config.input_size
    if height != width or config.resize_mode not in ("shortest", "squash"):
        raise UsageError(
            f"the model takes {width} x {height} pixels by the rule {config.resize_mode!r}, but only squares "
            "by 'shortest' or 'squash' can be made"
        )
    mean, deviation = (torch.tensor(values).reshape(-1, 1, 1) for values in (config.mean, config.std))
    resample = "bilinear" if config.interpolation == "bilinear" else "bicubic"
    crop = config.resize_mode == "shortest"
    return Preprocessing(width, crop, resample, "even", -mean / deviation, (1 - mean) / deviation)


def _pooled(output: Any) -> torch.Tensor:
    """transformers 4 gives the tensor itself."""
    return getattr(output, "pooler_output", output)


def _regions(patches: torch.Tensor, pool: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor | None:
    """For each cell of a grid, what the pooling head makes of that cell's mean patch alone."""
    count, side = len(patches), math.isqrt(patches.shape[1])
    if side < 2:
        return None
    grid = min(side, GRID)
    line = torch.nn.functional.one_hot(torch.arange(side) * grid // side).T.float().contiguous()
    line /= line.sum(dim=1, keepdim=True)
    cells = torch.kron(line, line).to(patches) @ patches
    return pool(cells.reshape(count * grid * grid, 1, -1)).reshape(count, grid, grid, -1)
