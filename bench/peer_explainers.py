"""Times shap and Captum, each on a model rearranged to suit it and at the best of some batch sizes."""

import copy
import time
import warnings
from collections.abc import Callable
from typing import Any

import shap
import torch
from captum.attr import DeepLiftShap, LayerDeepLiftShap
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

TARGET = 1

Explain = Callable[[Any], Any]


class FoldedBlock(nn.Module):  # type: ignore[misc]
    """A residual block with its batch norms folded and nothing done in place, which the peers' hooks need."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        first, second = fuse_conv_bn_eval(block.conv1, block.bn1), fuse_conv_bn_eval(block.conv2, block.bn2)
        self.branch = nn.Sequential(first, nn.ReLU(), second)
        self.skip = fuse_conv_bn_eval(*block.downsample) if block.downsample else nn.Sequential()
        self.rectify = nn.ReLU()

    def forward(self, features: Any) -> Any:
        return self.rectify(self.branch(features) + self.skip(features))


def folded_resnet(model: Any) -> Any:
    """Module 5 is layer3."""
    stages = [nn.Sequential(*map(FoldedBlock, getattr(model, f"layer{number}"))) for number in (1, 2, 3, 4)]
    stem = [fuse_conv_bn_eval(model.conv1, model.bn1), nn.ReLU(), model.maxpool]
    return nn.Sequential(*stem, *stages, nn.AdaptiveAvgPool2d(1), nn.Flatten(), model.fc)


def one_logit(model: Any) -> Any:
    """Otherwise shap explains every class."""
    model = copy.deepcopy(model).eval()
    head = model[-1]
    head.weight, head.bias = (
        nn.Parameter(values[TARGET : TARGET + 1]) for values in (head.weight, head.bias)
    )
    return model.requires_grad_(False)


def by_shap(model: Any, references: Any, layer: int | None) -> Explain:
    # shap takes a layer's input, and needs the weights' gradients switched on to reach it.
    subject = model if layer is None else (model.requires_grad_(), model[layer + 1])
    explainer = shap.DeepExplainer(subject, references)
    return lambda inputs: explainer.shap_values(inputs, check_additivity=False)[..., 0]


def by_captum(model: Any, references: Any, layer: int | None) -> Explain:
    explainer = DeepLiftShap(model) if layer is None else LayerDeepLiftShap(model, model[layer])
    return lambda inputs: explainer.attribute(inputs, references, target=0).detach().numpy()


PEERS = {"shap": by_shap, "Captum": by_captum}


def seconds_per_image(explain: Explain, batches: list[Any]) -> float:
    """Of the fastest batch. The first one also warms up."""
    seconds = []
    with warnings.catch_warnings(action="ignore"):
        for batch in batches:
            start = time.perf_counter()
            explain(batch)
            seconds.append((time.perf_counter() - start) / len(batch))
    return min(seconds)


def time_peer(name: str, model: Any, inputs: Any, references: Any, layer: int | None) -> float:
    """Photos go one at a time, in both memory layouts."""
    if inputs.ndim == 2:
        batches = [inputs[:size] for size in (1, 4, 16, 64) for _ in range(5)]
        return seconds_per_image(PEERS[name](one_logit(model), references, layer), batches)
    seconds = []
    for layout in (torch.contiguous_format, torch.channels_last):
        arranged, background, image = (
            part.to(memory_format=layout) for part in (one_logit(model), references, inputs[:1])
        )
        seconds.append(seconds_per_image(PEERS[name](arranged, background, layer), [image, image]))
    return min(seconds)
