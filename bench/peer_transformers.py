"""Embeds with transformers, as a careful user would: one tower, in batches, with no gradients.

python -m bench.peer_transformers images ENCODER IMAGES.csv OUTPUT.npz DTYPE SECONDS
python -m bench.peer_transformers phrases ENCODER PROMPTS.csv OUTPUT.npz
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps
from transformers import SiglipImageProcessor, SiglipTextModel, SiglipTokenizer, SiglipVisionModel

from bench.command import DEFAULT_ENCODER, DEFAULT_REVISION, read_rows
from bench.machine import cores
from bench.subclass_cases import Vectors

BATCH = 8


def model_folder(encoder: str) -> Path:
    """The very files that fieldmark used, with no time lost in asking the hub."""
    if encoder != DEFAULT_ENCODER:
        return Path(encoder)
    config = hf_hub_download(encoder, "config.json", revision=DEFAULT_REVISION, local_files_only=True)
    return Path(config).parent


def batches(file: str, column: str) -> list[list[str]]:
    cells = [row[column] for row in read_rows(Path(file))]
    return [cells[start : start + BATCH] for start in range(0, len(cells), BATCH)]


def unit_vectors(outputs: list[torch.Tensor]) -> Vectors:
    return np.asarray(torch.nn.functional.normalize(torch.cat(outputs).float()).numpy(), dtype=np.float32)


def embed_images(folder: Path, images: str, output: str, dtype: str, seconds: str) -> None:
    """Stops at the first batch that ends after `seconds`, but does two, since the first is slower."""
    deadline = time.perf_counter() + float(seconds)
    model = SiglipVisionModel.from_pretrained(folder, dtype=getattr(torch, dtype)).eval()
    side = model.config.image_size
    processor = SiglipImageProcessor(size={"height": side, "width": side})
    outputs, ends = [], []
    for paths in batches(images, "path"):
        pictures = [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths]
        pixels = processor(images=pictures, return_tensors="pt").pixel_values
        outputs.append(model(pixel_values=pixels.to(model.dtype)).pooler_output)
        ends.append(time.perf_counter())
        if len(ends) > 1 and ends[-1] > deadline:
            break
    vectors = unit_vectors(outputs)
    np.savez(output, vectors=vectors, seconds_each=(ends[-1] - ends[0]) / (len(vectors) - BATCH))


def embed_phrases(folder: Path, prompts: str, output: str) -> None:
    model = SiglipTextModel.from_pretrained(folder, dtype=torch.float32).eval()
    tokenizer = SiglipTokenizer(str(folder / "spiece.model"))
    length = model.config.max_position_embeddings
    outputs = []
    for texts in batches(prompts, "prompt"):
        ids = tokenizer(texts, padding="max_length", truncation=True, max_length=length).input_ids
        outputs.append(model(input_ids=torch.tensor(ids)).pooler_output)
    np.savez(output, vectors=unit_vectors(outputs))


def main(kind: str, encoder: str, *arguments: str) -> None:
    torch.set_num_threads(cores())
    with torch.inference_mode():
        if kind == "images":
            embed_images(model_folder(encoder), *arguments)
        else:
            embed_phrases(model_folder(encoder), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
