"""Embeds with CLIP ViT-B/32 in open_clip and in transformers, and times transformers.

python -m bench.peer_clip convert FOLDER
python -m bench.peer_clip vectors|float32|bfloat16 FOLDER IMAGES.csv PROMPTS.csv OUTPUT.npz

`convert` writes OpenAI's weights in the transformers layout, since that repository has them only as a pickle.
`vectors` saves both libraries' vectors, and a type's name saves the rates of transformers in that type.
"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
from huggingface_hub import snapshot_download
from PIL import Image, ImageOps
from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel, CLIPTokenizer

from bench.command import read_rows
from bench.compare import PAPER_ENCODER

BATCH = 8
SECONDS = 1.5
RENAMED = {
    "visual.conv1": "vision_model.embeddings.patch_embedding",
    "visual.class_embedding": "vision_model.embeddings.class_embedding",
    "visual.positional_embedding": "vision_model.embeddings.position_embedding.weight",
    "visual.ln_pre": "vision_model.pre_layrnorm",
    "visual.ln_post": "vision_model.post_layernorm",
    "visual.transformer.resblocks": "vision_model.encoder.layers",
    "visual.proj": "visual_projection.weight",
    "token_embedding": "text_model.embeddings.token_embedding",
    "positional_embedding": "text_model.embeddings.position_embedding.weight",
    "transformer.resblocks": "text_model.encoder.layers",
    "ln_final": "text_model.final_layer_norm",
    "text_projection": "text_projection.weight",
    "ln_1": "layer_norm1",
    "ln_2": "layer_norm2",
    "attn.": "self_attn.",
    "c_fc": "fc1",
    "c_proj": "fc2",
}

Encode = Callable[[list[str]], Any]


def original_folder() -> Path:
    return Path(
        snapshot_download(
            PAPER_ENCODER, allow_patterns=["open_clip_*.json", "*.safetensors", "*.txt", "vocab.json"]
        )
    )


def convert(folder: Path) -> None:
    original = original_folder()
    weights: dict[str, Any] = {}
    for name, value in open_clip.create_model(f"local-dir:{original}").state_dict().items():
        for old, new in RENAMED.items():
            name = name.replace(old, new)
        if "in_proj_" in name:
            parts = zip("qkv", value.chunk(3), strict=True)
            weights |= {name.replace("in_proj_", f"{role}_proj."): part for role, part in parts}
        else:
            weights[name] = value.T if name.endswith("_projection.weight") else value
    model = CLIPModel(CLIPConfig())  # The library's defaults are ViT-B/32's.
    model.load_state_dict(weights)
    model.save_pretrained(folder)
    CLIPImageProcessorPil().save_pretrained(folder)
    for name in ("vocab.json", "merges.txt"):
        shutil.copyfile(original / name, folder / name)


def pictures(paths: list[str]) -> list[Image.Image]:
    return [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths]


def open_clip_encoders() -> dict[str, Encode]:
    model, _, transform = open_clip.create_model_and_transforms(f"local-dir:{original_folder()}")
    model.eval()
    return {
        "images": lambda paths: model.encode_image(torch.stack(list(map(transform, pictures(paths))))),
        "phrases": lambda texts: model.encode_text(open_clip.tokenize(texts)),
    }


def transformers_encoders(folder: Path, dtype: torch.dtype) -> dict[str, Encode]:
    model = CLIPModel.from_pretrained(folder, dtype=dtype).eval()
    processor, tokenizer = (
        CLIPImageProcessorPil.from_pretrained(folder),
        CLIPTokenizer.from_pretrained(folder),
    )

    def images(paths: list[str]) -> Any:
        pixels = processor(pictures(paths), return_tensors="pt").pixel_values.to(dtype)
        return model.visual_projection(model.vision_model(pixels).pooler_output)

    def phrases(texts: list[str], padding: str = "max_length") -> Any:
        ids = tokenizer(texts, padding=padding, truncation=True, max_length=77, return_tensors="pt").input_ids
        return model.text_projection(model.text_model(ids).pooler_output)

    return {"images": images, "phrases": phrases, "unpadded": lambda texts: phrases(texts, "longest")}


def rate(encode: Encode, inputs: list[str]) -> float:
    """Inputs a CPU second, over whole batches, after a single input that pays for the first call."""
    encode(inputs[:1])
    start, done = time.process_time(), 0
    while done + BATCH <= len(inputs) and time.process_time() - start < SECONDS:
        done += len(encode(inputs[done : done + BATCH]))
    return done / (time.process_time() - start)


def measure(job: str, folder: Path, images: str, prompts: str, output: str) -> None:
    texts = [row["prompt"] for row in read_rows(Path(prompts))]
    inputs = {"images": [row["path"] for row in read_rows(Path(images))], "phrases": texts, "unpadded": texts}
    found: dict[str, Any] = {}
    if job == "vectors":
        both = {
            "transformers": transformers_encoders(folder, torch.float32),
            "open_clip": open_clip_encoders(),
        }
        for library, encoders in both.items():
            found |= {
                f"{library} {kind}": encoders[kind](inputs[kind]).numpy() for kind in ("images", "phrases")
            }
    else:
        torch.set_num_threads(1)
        encoders = transformers_encoders(folder, getattr(torch, job))
        found = {kind: rate(encode, inputs[kind]) for kind, encode in encoders.items()}
    np.savez(output, **found)


def main(job: str, folder: str, *arguments: str) -> None:
    with torch.no_grad():
        if job == "convert":
            convert(Path(folder))
        else:
            measure(job, Path(folder), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
