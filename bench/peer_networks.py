"""The six families of networks that the explainer is measured on, at their usual sizes, and their inputs."""

import gzip
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
import torchvision
from PIL import Image
from torch import nn

PHOTOS = 128


class Network(NamedTuple):
    """The first inputs are explained, and the last are references."""

    name: str
    model: Any
    inputs: Any


def read_idx(file: Path, header: int) -> Any:
    return torch.from_numpy(np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8, offset=header).copy())


def digits(data: Path, split: str) -> tuple[Any, Any]:
    images = read_idx(data / f"mnist/{split}-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255
    return images, read_idx(data / f"mnist/{split}-labels-idx1-ubyte.gz", 8).long()


def mlp(data: Path) -> Network:
    """The paper's sizes, trained for one epoch."""
    torch.manual_seed(0)
    layers = [nn.Sequential(nn.Linear(*sizes), nn.ReLU()) for sizes in ((784, 128), (128, 128), (128, 64))]
    model = nn.Sequential(*layers, nn.Linear(64, 10))
    optimiser = torch.optim.Adam(model.parameters())
    images, labels = digits(data, "train")
    for batch, truth in zip(images.split(128), labels.split(128), strict=True):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(batch), truth).backward()
        optimiser.step()
    return Network("MLP", model.eval(), digits(data, "t10k")[0])


def photos(data: Path) -> Any:
    files = sorted((data / "birds").rglob("*.jpg"))
    chosen = np.random.default_rng(0).choice(len(files), PHOTOS, replace=False)
    prepare = torchvision.models.ResNet18_Weights.DEFAULT.transforms()
    return torch.stack([prepare(Image.open(files[index]).convert("RGB")) for index in chosen])


def resnet(inputs: Any) -> Network:
    return Network("ResNet-18", timm.create_model("resnet18.a1_in1k", pretrained=True).eval(), inputs)


def untrained(name: str, model: Any, inputs: Any) -> Network:
    """Batch norms are fitted to some photos and branches switched on: as made, most would be dead."""
    with torch.no_grad():
        for module in model.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = 1
            if hasattr(module, "layer_scale"):
                module.layer_scale.fill_(0.5)
        if any(isinstance(module, nn.BatchNorm2d) for module in model.modules()):
            model.train()(inputs[-8:])
    return Network(name, model.eval(), inputs)


def vit(inputs: Any) -> Network:
    """Google's weights in timm's module."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    stored = load_file(hf_hub_download("google/vit-base-patch16-224", "model.safetensors"))
    embeddings = "vit.embeddings."
    weights = {
        "cls_token": stored[embeddings + "cls_token"],
        "pos_embed": stored[embeddings + "position_embeddings"],
    }
    names = {
        "patch_embed.proj": [embeddings + "patch_embeddings.projection"],
        "norm": ["vit.layernorm"],
        "head": ["classifier"],
    }
    parts = {
        "norm1": ["layernorm_before"],
        "attn.qkv": [f"attention.attention.{role}" for role in ("query", "key", "value")],
        "attn.proj": ["attention.output.dense"],
        "norm2": ["layernorm_after"],
        "mlp.fc1": ["intermediate.dense"],
        "mlp.fc2": ["output.dense"],
    }
    for block in range(12):
        for ours, theirs in parts.items():
            names[f"blocks.{block}.{ours}"] = [f"vit.encoder.layer.{block}.{name}" for name in theirs]
    for ours, theirs in names.items():
        for kind in ("weight", "bias"):
            weights[f"{ours}.{kind}"] = torch.cat([stored[f"{name}.{kind}"] for name in theirs])
    model = timm.create_model("vit_base_patch16_224")
    model.load_state_dict(weights)
    return Network("ViT-B/16", model.eval(), inputs)


def families(data: Path) -> list[Network]:
    inputs = photos(data)
    made = [mlp(data), resnet(inputs)]
    for name, model in (
        ("MobileNetV3-Small", "mobilenet_v3_small"),
        ("EfficientNet-B0", "efficientnet_b0"),
        ("ConvNeXt-Tiny", "convnext_tiny"),
    ):
        made.append(untrained(name, torchvision.models.get_model(model), inputs))
    return [*made, vit(inputs)]


def export(network: Network, folder: Path, dynamo: bool) -> Path:
    """With the exporter's defaults, so with a fixed batch of 1."""
    file = folder / f"{network.name.replace('/', '-')}-{'dynamo' if dynamo else 'torchscript'}.onnx"
    torch.onnx.export(network.model, (network.inputs[:1],), file, dynamo=dynamo, verbose=False)
    return file
